//! What the view says, in each language.

use sideroom_sdk::Call;

pub struct Words {
    pub title: &'static str,
    pub ask: &'static str,
    pub about: &'static str,
    pub placeholder: &'static str,
    pub open: &'static str,
    pub back: &'static str,
    pub hand_over: &'static str,
    pub handed_over: &'static str,
    pub promote: &'static str,
    pub delete: &'static str,
    pub really_delete: &'static str,
    pub older: &'static str,
}

const ENGLISH: Words = Words {
    title: "Asides",
    ask: "Aside",
    about: "Select a passage and choose Aside to ask about it. An aside is saved, and can change nothing.",
    placeholder: "Ask about this passage",
    open: "Open",
    back: "← All asides",
    hand_over: "Send to main",
    handed_over: "The main conversation will read this answer at its next step.",
    promote: "Promote",
    delete: "Delete",
    really_delete: "Delete this aside for good?",
    older: "/asides lists the older ones.",
};

const CHINESE: Words = Words {
    title: "旁注",
    ask: "旁注",
    about: "选中一段文字并点击“旁注”即可就它提问。旁注会被保存，且不能做任何修改。",
    placeholder: "就这段文字提问",
    open: "打开",
    back: "← 全部旁注",
    hand_over: "发送到主对话",
    handed_over: "主对话将在下一步读到这条回答。",
    promote: "转为会话",
    delete: "删除",
    really_delete: "永久删除这条旁注？",
    older: "更早的旁注可用 /asides 列出。",
};

impl Words {
    pub fn of(call: &Call) -> Self {
        if call.speaks("zh") { CHINESE } else { ENGLISH }
    }
}
