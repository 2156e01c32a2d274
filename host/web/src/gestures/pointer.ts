import { controlOf, DOUBLE_PRESS_MS, drop, type Listen, TOGGLES } from "./presses";

/** A press that comes sooner than this after a control appeared was meant for something else. */
const REACTION_MS = 300;
/** How far a pointer strays, in pixels, without the user aiming anew. */
const STRAY = { mouse: 8, touch: 32 };

/** Where the pointer rests, and the control that is there. It is held while it takes no press. */
class Spot {
  /** Whether its control is still the one that was last pressed here. */
  private isAsPressed = false;
  private readonly holds = new Set<number>();
  private label: string | undefined;

  constructor(
    private readonly point: PointerEvent,
    private control = controlOf(point.target),
  ) {
    this.label = control?.textContent;
  }

  get isHeld() {
    return this.holds.size > 0;
  }

  get isOnPressedToggle() {
    return this.isAsPressed && Boolean(this.control?.matches(TOGGLES));
  }

  includes({ x, y, pointerType }: PointerEvent) {
    const stray = pointerType === "mouse" ? STRAY.mouse : STRAY.touch;
    return Math.hypot(x - this.point.x, y - this.point.y) <= stray;
  }

  press() {
    this.isAsPressed = true;
    this.hold(DOUBLE_PRESS_MS);
  }

  /** Holds the spot if another control has come to it, and says whether one has. */
  look() {
    const control = controlOf(document.elementFromPoint(this.point.x, this.point.y));
    const isSame = control === this.control;
    if (isSame && (control?.textContent === this.label || control?.matches(TOGGLES))) return false;
    this.announce(false);
    this.control = control;
    this.label = control?.textContent;
    this.isAsPressed = false;
    if (control) this.hold(REACTION_MS);
    return control !== null;
  }

  leave() {
    for (const timer of this.holds) clearTimeout(timer);
    this.announce(false);
  }

  private hold(ms: number) {
    const timer = window.setTimeout(() => {
      this.holds.delete(timer);
      this.announce(this.isHeld);
    }, ms);
    this.holds.add(timer);
    this.announce(true);
  }

  /** Tells software that presses for the user to wait. `disabled` would take the focus away. */
  private announce(isHeld: boolean) {
    if (this.control) this.control.ariaDisabled = isHeld && !this.isOnPressedToggle ? "true" : null;
  }
}

/** Drops clicks and taps on a held spot. Returns the function to call when the page has changed. */
export function guardPointer(listen: Listen) {
  let spot: Spot | undefined;
  let isPressDropped = false;
  let isLookDue = false;

  const moveTo = (next?: Spot) => {
    spot?.leave();
    spot = next;
  };
  const look = () => {
    if (isLookDue && spot?.look()) isPressDropped = true;
    isLookDue = false;
  };
  // Looking lays the page out, so it waits for the frame, which does that anyway.
  const lookSoon = () => {
    if (!isLookDue) requestAnimationFrame(look);
    isLookDue = true;
  };
  const follow = (event: PointerEvent) => {
    look();
    if (!spot?.isHeld || !spot.includes(event)) moveTo(new Spot(event));
  };

  listen("pointermove", follow);
  listen("pointerdown", (event) => {
    follow(event);
    isPressDropped = Boolean(spot?.isHeld && !spot.isOnPressedToggle);
    if (!isPressDropped) spot?.press();
  });
  // Dropping the `mousedown` too keeps the focus off the control, where a key would press it.
  for (const type of ["mousedown", "click"] as const) {
    listen(type, (event) => {
      const control = controlOf(event.target);
      // `detail` counts clicks by the system's own double-click time, and is 0 for a key.
      if (!control || event.detail === 0) return;
      if (isPressDropped || (event.detail > 1 && !control.matches(TOGGLES))) drop(event);
    });
  }
  // What the user scrolls to, the user has seen coming.
  listen("wheel", () => moveTo());
  listen("scroll", lookSoon);
  return lookSoon;
}
