import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Anchor = Schemas["Anchor"];
export type Approval = Schemas["ApprovalRequest"];
export type Card = Schemas["Card"];
export type Consent = Schemas["Consent"];
export type FileDiff = Schemas["FileDiff"];
export type Hit = Schemas["SearchHit"];
export type Image = Schemas["Image"];
export type Interaction = Schemas["Interaction"];
export type Kept = Schemas["KeptInfo"];
export type Level = Schemas["Level"];
export type Message = Schemas["MessageView"];
export type Mode = Schemas["Mode"];
export type Permission = Schemas["Permission"];
export type Plugin = Schemas["PluginInfo"];
export type Rule = Schemas["Rule"];
export type SessionState = Schemas["SessionState"];
export type Slot = Schemas["Slot"];
export type Summary = Schemas["SessionSummary"];
export type ToolCall = Schemas["ToolCall"];
export type TurnSummary = Schemas["TurnSummary"];
export type ViewNode = Schemas["Node"];
export type Waiting = Schemas["Waiting"];
export type WhenBusy = Schemas["WhenBusy"];

/** Plugins send frames of other types too, which the page skips. */
export type Frame = { seq: number } & (
  | Schemas["Update"]
  | { type: "host.reset"; data: { stream: string } }
);

/** The members of a tagged union that have this `type`. */
export type Tagged<Union, Type> = Extract<Union, { type: Type }>;
