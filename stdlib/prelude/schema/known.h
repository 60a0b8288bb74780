/* Names that OpenClaw knows and its schema does not list, each set as a|b|c. */
#ifndef OCL_PRELUDE_KNOWN_H
#define OCL_PRELUDE_KNOWN_H

/* Providers of models that need no baseUrl and no list of models. */
#define KNOWN_PROVIDERS                                                                            \
    "amazon-bedrock|amazon-bedrock-mantle|anthropic|anthropic-vertex|arcee|azure-openai-"          \
    "responses|"                                                                                   \
    "byteplus|byteplus-plan|cerebras|chutes|claude-cli|clawrouter|cloudflare-ai-gateway|codex|"    \
    "comfy|copilot-proxy|dashscope|deepinfra|deepseek|fal|fireworks|github-copilot|gmi|"           \
    "gmi-cloud|gmicloud|google|google-antigravity|google-gemini-cli|google-vertex|groq|"           \
    "huggingface|kilocode|kimi|kimi-coding|litellm|lmstudio|meta|microsoft-foundry|minimax|"       \
    "minimax-portal|mistral|modelstudio|moonshot|moonshot-ai|moonshotai|nvidia|novita|"            \
    "novita-ai|novitaai|ollama|ollama-cloud|openai|opencode|opencode-go|openrouter|qianfan|"       \
    "qwen|qwen-token-plan|qwencloud|sglang|stepfun|stepfun-plan|synthetic|tencent-tokenhub|"       \
    "tencent-tokenplan|together|venice|vercel-ai-gateway|vllm|volcengine|volcengine-plan|vydra|"   \
    "x-ai|xai|xiaomi|xiaomi-token-plan|z.ai|z-ai|zai"

#define KNOWN_SEARCH_PROVIDERS                                                                     \
    "brave|duckduckgo|exa|firecrawl|firecrawl-free|gemini|grok|kimi|minimax|ollama|parallel|"      \
    "parallel-free|perplexity|searxng|tavily"

#define KNOWN_CHANNEL_ALIASES                                                                      \
    "lark|gchat|google-chat|imsg|internet-relay-chat|teams|nc|nc-talk|twitch-chat|zl|zlu"

#endif
