//! What the interface says, in English and Chinese. `{}` stands for a value: see [`fill`].

use std::fmt::Display;

macro_rules! words {
    ($($name:ident: $english:literal, $chinese:literal;)*
     @keys { $($key:literal: $does:literal, $does_in_chinese:literal;)* }) => {
        pub struct Words {
            $(pub $name: &'static str,)*
            pub keys: &'static [(&'static str, &'static str)],
        }
        static ENGLISH: Words = Words { $($name: $english,)* keys: &[$(($key, $does),)*] };
        static CHINESE: Words =
            Words { $($name: $chinese,)* keys: &[$(($key, $does_in_chinese),)*] };
    };
}

words! {
    new_session: "New session", "新会话";
    welcome: "Say what you want done in {}.", "说说你想在 {} 里做什么。";
    welcome_keys: "/ lists the commands, Ctrl+P opens the panels, F1 shows all keys.",
        "输入 / 查看命令，Ctrl+P 打开面板，F1 查看全部按键。";
    on_offline: "This session is on `offline`, a scripted stand-in, because {}",
        "本会话使用 `offline`，它只是按脚本回答的模型替身。原因：{}";
    placeholder: "Message · / commands · @ files · ! shell", "输入消息 · / 命令 · @ 文件 · ! 终端命令";
    help_hint: "F1 keys", "F1 按键";
    help_title: "Keys", "按键";
    tokens: "{} tokens", "{} 词元";
    tokens_in: "{} in", "输入 {}";
    cached: "{} cached", "缓存 {}";
    tokens_out: "{} out", "输出 {}";
    context_left: "{}% left", "剩余 {}%";
    compacted: "Conversation compacted", "对话已压缩";
    model: "Model", "模型";
    sessions: "Go on with a session", "继续一个会话";
    no_sessions: "This workspace has no other session.", "本工作区没有其他会话。";
    thinking: "Thinking", "思考";
    for_the_model: "Told to the model", "已告知模型";
    steered: "steered", "已插话";
    more_lines: "… {} more", "… 另有 {} 行";
    lines: "{} lines", "{} 行";
    pasted: "Paste", "粘贴";
    no_answer: "The model gave no answer.", "模型没有给出回答。";
    stopped: "Stopped.", "已停止。";
    interrupted: "Sideroom was interrupted during this turn.", "本轮进行中 Sideroom 被中断。";
    cut_off: "The answer was cut off at the model's output limit.", "回答达到模型的输出上限，已被截断。";
    refused: "The model's provider refused to go on with this answer.", "模型提供方拒绝继续这个回答。";
    retry_hint: "/retry goes on from here.", "输入 /retry 从这里继续。";
    created: "created", "新建";
    deleted: "deleted", "已删除";
    diff_cut: "… not all is shown", "… 未全部显示";
    retrying: "Trying again in {} s:", "{} 秒后重试：";
    working: "Working", "处理中";
    awaits_approval: "Waiting for you", "等待你确认";
    stop_hint: "Esc stops", "Esc 停止";
    steer_hint: "Enter steers · Ctrl+S to queue", "Enter 插话 · Ctrl+S 改为排队";
    queue_hint: "Enter queues · Ctrl+S to steer", "Enter 排队 · Ctrl+S 改为插话";
    held_hint: "Queue held · Enter resumes", "队列已暂停 · Enter 继续";
    editing_hint: "Enter saves the queued message · Esc leaves it", "Enter 保存排队消息 · Esc 放弃修改";
    below_hint: "↓ More below · Ctrl+End", "↓ 下方还有内容 · Ctrl+End";
    steering: "steering", "插话中";
    queued: "queued", "排队中";
    queue_reach_hint: "↑ edits the queue", "↑ 编辑队列";
    queue_keys: "↑↓ choose · Enter edit · Delete take back · Esc leave",
        "↑↓ 选择 · Enter 编辑 · Delete 撤回 · Esc 返回";
    demoted: "The turn could not take your steer, so it was queued.", "本轮未能接收插话，已改为排队。";
    approval_hint: "Ctrl+G to answer", "按 Ctrl+G 作答";
    approval_keys: "y allow · n refuse · r refuse with a reason · Esc later",
        "y 允许 · n 拒绝 · r 拒绝并说明原因 · Esc 稍后";
    approval_lasting_keys: "Allow this very call from now on: s in this session · w in this workspace",
        "今后都允许这个调用：s 本会话内 · w 本工作区内";
    connection_keys: "y allow for this command · n refuse · r refuse with a reason · Esc later",
        "y 仅允许这条命令 · n 拒绝 · r 拒绝并说明原因 · Esc 稍后";
    host_lasting_keys: "Allow this host for all commands: s in this session · w in this workspace",
        "允许所有命令连接此主机：s 本会话内 · w 本工作区内";
    port_lasting_keys: "Allow this port for all commands: s in this session · w in this workspace",
        "允许所有命令连接此端口：s 本会话内 · w 本工作区内";
    command_lasting_keys: "Allow this exact command from now on: s in this session · w in this workspace",
        "今后都允许完全相同的命令：s 本会话内 · w 本工作区内";
    prefix_with_network: "Allow any `{} …` with the network", "允许任何 `{} …` 联网运行";
    prefix_with_write: "Allow any `{} …` with write access", "允许任何 `{} …` 以写入权限运行";
    prefix_unconfined: "Allow any `{} …` with no sandbox", "允许任何 `{} …` 在沙箱外运行";
    prefix_key: ": p, then s or w", "：先按 p，再按 s 或 w";
    prefix_lasting_keys: "s in this session · w in this workspace · Esc later", "s 本会话内 · w 本工作区内 · Esc 稍后";
    reason_keys: "Tell the model why · Enter refuses · Esc later", "告诉模型原因 · Enter 拒绝 · Esc 稍后";
    confirm_keys: "y yes · n no · Esc later", "y 是 · n 否 · Esc 稍后";
    input_keys: "Enter answers, or skips if empty · Esc later", "Enter 作答，留空则跳过 · Esc 稍后";
    choose_keys: "↑↓ choose · Enter answers · n skips · Esc later", "↑↓ 选择 · Enter 作答 · n 跳过 · Esc 稍后";
    approval_elsewhere: "Asked in another conversation.", "来自另一个对话。";
    approval_hidden: "Lines out of view: {}", "还有 {} 行未显示";
    approvals_waiting: "{} more waiting", "另有 {} 个在等待";
    pick_keys: "↑↓ message · ←→ sentence · Enter unfold · c copy · Esc leave",
        "↑↓ 选消息 · ←→ 选句子 · Enter 展开 · c 复制 · Esc 返回";
    panel_reach_hint: "Tab enters", "Tab 进入";
    panel_close_hint: "Ctrl+X closes", "Ctrl+X 关闭";
    menu_keys: "Enter choose · Esc cancel", "Enter 确定 · Esc 取消";
    copied: "Sent to the terminal's clipboard.", "已发送到终端的剪贴板。";
    no_image: "The clipboard has no image, or {} is missing. Attach a file with @.",
        "剪贴板里没有图片，或缺少 {}。可用 @ 附加文件。";
    expires_in: "{} s left", "剩余 {} 秒";
    widget_cut: "Ctrl+P shows all", "Ctrl+P 查看全部";
    widget_reach_hint: "Ctrl+P enters", "Ctrl+P 进入";
    no_panels: "No plugin has a panel here.", "这里没有插件面板。";
    passage_gone: "That passage is not in this conversation.", "这段文字不在当前对话中。";
    yes: "Yes", "是";
    no: "No", "否";
    quit_again: "Press it again to quit.", "再按一次即可退出。";
    too_small: "Make the window larger", "请放大窗口";
    unsent: "Not sent:", "未发送：";
    resume_with: "To go on with this session:", "继续本会话：";
    @keys {
        "Enter": "Send. During a turn: steer or queue", "发送；处理中则插话或排队";
        "Ctrl+J  Alt+Enter": "New line; also Shift+Enter, or \\ then Enter", "换行；也可用 Shift+Enter，或 \\ 加 Enter";
        "Ctrl+S": "Switch between steering and queueing", "切换插话与排队";
        "Esc": "Stop the turn, or leave what is open", "停止本轮，或退出当前操作";
        "↑ ↓": "Queued messages, then the history", "排队的消息，然后是历史输入";
        "Tab  Shift+Tab": "Complete; move to and within the panel", "补全；进入面板并在其中移动";
        "Ctrl+G": "Go to the approval or question that waits", "前往等待确认或作答的请求";
        "Ctrl+P  Ctrl+X": "Next panel; close the panel", "下一个面板；关闭面板";
        "Ctrl+R": "Pick a message, to copy it or act on it", "选取消息，以复制或对其操作";
        "Shift+← →": "In a picked message: more or fewer sentences", "在选取的消息中增减句子";
        "Ctrl+O": "Fold or unfold thinking and tool output", "折叠或展开思考与工具输出";
        "PgUp  PgDn": "Scroll; also the mouse wheel", "滚动；也可用鼠标滚轮";
        "Ctrl+Home  Ctrl+End": "Go to the start; to the end", "跳到开头；跳到结尾";
        "Ctrl+V": "Attach the clipboard's image", "附加剪贴板里的图片";
        "F2": "Choose the model", "选择模型";
        "Ctrl+L  Ctrl+Z": "Draw again; suspend", "重绘；挂起";
        "Ctrl+C": "Clear the draft, or stop, or twice to quit", "清空草稿、停止本轮，或按两次退出";
        "Ctrl+D": "Quit, from an empty composer", "在输入框为空时退出";
    }
}

impl Words {
    pub fn of(locale: &str) -> &'static Self {
        if locale.split('-').next() == Some("zh") { &CHINESE } else { &ENGLISH }
    }
}

pub fn fill(words: &str, value: impl Display) -> String {
    words.replacen("{}", &value.to_string(), 1)
}

pub fn rounded(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.2}M", count as f64 / 1e6),
    }
}

pub fn dollars(amount: f64) -> String {
    let digits = if amount < 0.1 { 4 } else { 2 };
    format!("${amount:.digits$}")
}
