//! The `[limits]` table of config.toml. A refusal names the key that it hit.

use std::num::NonZeroU64;

use serde::{Deserialize, Deserializer};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub turn_steps: NonZeroU64,
    #[serde(deserialize_with = "above_zero")]
    pub turn_cost_usd: f64,
    pub message_bytes: usize,
    pub http_body_bytes: usize,
    pub json_depth: usize,
    pub tool_output_shown_bytes: usize,
    pub tool_output_kept_bytes: usize,
    pub read_bytes: usize,
    pub component_bytes: usize,
    pub guest_memory_bytes: usize,
    pub total_guest_memory_bytes: usize,
    pub live_instances: usize,
    pub hook_ms: u64,
    pub plugin_call_ms: u64,
    pub nested_calls: usize,
    pub plugin_storage_bytes: usize,
    pub storage_value_bytes: usize,
    pub plugin_log_bytes: usize,
    pub plugin_processes: usize,
    pub process_buffer_bytes: usize,
    pub view_bytes: usize,
    pub view_nodes: usize,
    pub notice_bytes: usize,
    pub pending_notices: usize,
    pub fork_depth: usize,
    pub forks_per_session: usize,
    pub client_backlog_bytes: usize,
    pub compile_cache_bytes: usize,
    pub command_cache_bytes: u64,
    pub journal_bytes: u64,
    pub journal_file_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            turn_steps: const { NonZeroU64::new(2000).unwrap() },
            turn_cost_usd: 50.0,
            message_bytes: 4 * MIB,
            http_body_bytes: 32 * MIB,
            json_depth: 100,
            tool_output_shown_bytes: 64 * KIB,
            tool_output_kept_bytes: 64 * MIB,
            read_bytes: 64 * KIB,
            component_bytes: 128 * MIB,
            guest_memory_bytes: 512 * MIB,
            total_guest_memory_bytes: 2048 * MIB,
            live_instances: 1024,
            hook_ms: 5_000,
            plugin_call_ms: 120_000,
            nested_calls: 16,
            plugin_storage_bytes: 256 * MIB,
            storage_value_bytes: 8 * MIB,
            plugin_log_bytes: MIB,
            plugin_processes: 16,
            process_buffer_bytes: 8 * MIB,
            view_bytes: MIB,
            view_nodes: 10_000,
            notice_bytes: 32 * KIB,
            pending_notices: 64,
            fork_depth: 256,
            forks_per_session: 10_000,
            client_backlog_bytes: 8 * MIB,
            compile_cache_bytes: 2048 * MIB,
            command_cache_bytes: 10 * 1024 * MIB as u64,
            journal_bytes: 2048 * MIB as u64,
            journal_file_bytes: 256 * MIB as u64,
        }
    }
}

fn above_zero<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let amount = Some(f64::deserialize(from)?).filter(|amount| *amount > 0.0);
    amount.ok_or_else(|| serde::de::Error::custom("give an amount above 0, or `inf` for no limit"))
}

/// The end of every refusal at a limit: which one, and how to raise it.
pub fn limit_advice(key: &str, value: impl std::fmt::Display) -> String {
    format!("the limit is {value} (raise `{key}` under [limits] in config.toml)")
}
