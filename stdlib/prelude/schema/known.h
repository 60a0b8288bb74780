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

/* Tools beyond those of tools.def: OpenClaw's own, then those of the plugins that it comes with,
 * by name or by the plugin's id. */
#define KNOWN_TOOLS                                                                                \
    "code_execution|secrets|x_search|sessions|sessions_search|conversations_list|"                 \
    "conversations_send|conversations_turn|github_identity_status|github_publish|agents_wait|"     \
    "sessions_yield|subagents|session_status|suggest_task|dismiss_task|screen|theme|dashboard|"    \
    "terminal|portal|canvas|show_widget|heartbeat_respond|gateway|plugins|openclaw|nodes|"         \
    "computer|mobile_ui|agents_list|get_goal|create_goal|update_goal|progress_card|ask_user|"      \
    "skill_workshop|view_image|image_generate|music_generate|video_generate|tts|pdf|crabbox|"      \
    "file-transfer|file_fetch|dir_list|dir_fetch|file_write|llm-task|intent|memory-wiki|"          \
    "node_inference|onepassword|talk-voice|talk_voice|workboard|xai|lobster"

/* How the names of further tools of those plugins start. */
#define KNOWN_TOOL_FAMILIES "wiki|workboard"

#define KNOWN_TOOL_GROUPS                                                                          \
    "group:runtime|group:fs|group:web|group:memory|group:sessions|group:ui|group:messaging|"       \
    "group:automation|group:nodes|group:agents|group:media|group:openclaw|group:plugins"

#endif
