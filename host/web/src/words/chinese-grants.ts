const PERMISSIONS = new Map(
  Object.entries({
    model: "调用你的模型，费用由你承担",
    "provide-models": "提供模型，这些模型会读取使用它们的对话",
    compaction: "读取较长的对话，并为模型总结",
    timers: "稍后自行运行",
    journal: "查看会话各轮更改过的文件，并撤销这些更改",
    sessions: "读取、分叉并写入它所在的会话",
    "all-sessions": "读取、分叉并写入你的所有会话",
    "call-tools": "在会话自身的限制内运行工具",
    tools: "为模型提供新工具",
    "tool-hooks": "查看、修改和拒绝工具调用及其结果",
    prompt: "向系统提示词添加内容",
    roots: "让工具写入更多目录",
    notices: "给你和模型留下通知",
    "tool-cards": "查看工具调用及其结果，并改变它们的显示方式",
    composer: "在你发送之前，读取并修改你正在输入的消息",
    desktop: "在你的桌面上显示通知",
    workspaces: "检查目录是否存在，但不读取内容",
    "http:ask": "连接其他主机，每个主机都需先经你批准",
  }),
);

function files(glob: string) {
  if (glob === "**") return "会话目录中的所有文件";
  return /^(~?\/|\{sideroom\})/.test(glob) ? ` ${glob}` : `会话目录中的 ${glob}`;
}

/** From a grant's name, such as `http:example.com`. One that is unknown here keeps the host's words. */
export function grantInChinese(name: string): string | undefined {
  const known = PERMISSIONS.get(name);
  if (known) return known;
  const [kind, ...rest] = name.split(":");
  const subject = rest.join(":");
  switch (kind) {
    case "read":
      return `读取${files(subject)}`;
    case "write":
      return `修改${files(subject)}（仅限会话的工具可写之处）`;
    case "exec":
      return `在断网状态下运行 ${subject}，从而读写会话的命令能读写的内容`;
    case "http":
      return `把它知道的任何内容发送到 ${subject}`;
    case "secret":
      return `让你的密钥 ${rest[0]} 发送到 ${rest.slice(1).join(":")}，但它看不到密钥`;
    default:
      return undefined;
  }
}
