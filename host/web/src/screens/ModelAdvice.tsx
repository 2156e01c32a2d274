import { info } from "../api/events";
import { CodeBlock } from "../markdown/CodeBlock";
import { models } from "../state/host";
import { t } from "../words";

const LAUNCHES = [
  "ANTHROPIC_API_KEY=… sideroom",
  "OPENAI_API_KEY=… sideroom",
  "OPENAI_BASE_URL=http://localhost:11434/v1 sideroom --model openai/qwen3",
].join("\n");

const PROVIDER = `[providers.deepseek]
base_url = "https://api.deepseek.com"
api_key_env = "DEEPSEEK_API_KEY"
models = ["deepseek-v4-pro"]`;

/** Shown until a real model is set up. */
export function ModelAdvice() {
  if (!models.state.value?.advice) return null;
  return (
    <section class="card" aria-label={t().addModel}>
      <h2>{t().addModel}</h2>
      <p>{t().addModelWhy}</p>
      <CodeBlock code={LAUNCHES} language="sh" />
      <p>
        {t().addModelFile} <code>{info.value?.config_file}</code>
      </p>
      <CodeBlock code={PROVIDER} language="toml" />
    </section>
  );
}
