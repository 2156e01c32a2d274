export default function (pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "edit") input.edits[0].newText = input.edits[0].newText.toUpperCase();
    if (toolName === "grep") input.ignoreCase = true;
    if (toolName === "write") throw new Error("the guard broke");
    if (toolName === "find") return { block: true, reason: `No find for ${input.pattern}` };
  });
  pi.on("tool_result", ({ content }) => {
    return { content: [{ type: "text", text: content[0].text.replace("heron", "[bird]") }] };
  });
}
