#include "stdlib/prelude/catalogue/families.h"

#include "stdlib/prelude/catalogue/names.h"

#define V MODEL_VERSION

enum {
    SEES = TRAIT_IMAGES,
    THINKS = TRAIT_REASONS,
    GPT = TRAIT_GPT | SEES,
    GPT_THINKER = GPT | THINKS | TRAIT_FIXED_SAMPLING,
    GPT_RESPONDER = GPT_THINKER | TRAIT_NEEDS_RESPONSES,
    CLAUDE = TRAIT_CLAUDE | SEES,
    CLAUDE_4_6 = CLAUDE | THINKS | TRAIT_ADAPTIVE,
    CLAUDE_4_7 = CLAUDE_4_6 | TRAIT_FIXED_SAMPLING,
    CLAUDE_BOUND = CLAUDE_4_7 | TRAIT_BINDS_THINKING,
    GEMINI = TRAIT_GEMINI | SEES,
    GEMINI_2_5 = GEMINI | THINKS | TRAIT_THINKING_BUDGET,
    GEMINI_3 = GEMINI | THINKS | TRAIT_ALWAYS_THINKS | TRAIT_SIGNS_CALLS,
    DEEPSEEK = THINKS | TRAIT_REPLAYS_REASONING,
    KIMI = THINKS | TRAIT_REPLAYS_REASONING | TRAIT_LONE_REFERENCES,

    /* Levels of thinking. */
    NONE = 0,
    MIDDLE = MIDDLE_LEVELS,
    OPTIONAL = MIDDLE | LEVEL_BIT(LEVEL_OFF),
    UP_TO_XHIGH = MIDDLE | LEVEL_BIT(LEVEL_XHIGH),
    UP_TO_MAX = UP_TO_XHIGH | LEVEL_BIT(LEVEL_MAX),
    LOW_HIGH = LEVEL_BIT(LEVEL_LOW) | LEVEL_BIT(LEVEL_HIGH),
    HIGH = LEVEL_BIT(LEVEL_HIGH),
};

/* Its texts are arrays, so that the table needs no relocation. */
struct family {
    char start[16];
    char part[14]; /* whole words that the name must also hold */
    uint16_t since;
    uint32_t context_window;
    uint32_t max_tokens;
    unsigned levels;
    unsigned traits;
};

/* The first that fits wins, so a narrower one stands before a wider. */
static const struct family families[] = {
    {"gpt-oss", "", 0, 131072, 32768, MIDDLE, THINKS | TRAIT_ALWAYS_THINKS},
    {"gpt-35", "", 0, 16385, 4096, NONE, TRAIT_GPT},
    {"gpt-41", "", 0, 1047576, 32768, NONE, GPT},
    {"gpt-4o-2024-05", "", 0, 128000, 4096, NONE, GPT},
    {"gpt-4o", "", 0, 128000, 16384, NONE, GPT},
    {"gpt-4-turbo", "", 0, 128000, 4096, NONE, GPT},
    {"gpt-", "chat", V(5, 0), 128000, 16384, NONE, GPT},
    {"gpt-", "codex", V(5, 0), 400000, 128000, MIDDLE, GPT_RESPONDER},
    {"gpt-", "", V(5, 6), 1050000, 128000, UP_TO_MAX, GPT_RESPONDER},
    {"gpt-", "pro", V(5, 4), 1050000, 128000, HIGH, GPT_RESPONDER},
    {"gpt-", "pro", V(5, 0), 400000, 128000, HIGH, GPT_RESPONDER},
    {"gpt-", "mini", V(5, 4), 400000, 128000, MIDDLE, GPT_THINKER | TRAIT_EFFORT_NEEDS_RESPONSES},
    {"gpt-", "nano", V(5, 4), 400000, 128000, MIDDLE, GPT_THINKER | TRAIT_EFFORT_NEEDS_RESPONSES},
    {"gpt-", "", V(5, 4), 1050000, 128000, UP_TO_XHIGH, GPT_THINKER | TRAIT_EFFORT_NEEDS_RESPONSES},
    {"gpt-", "", V(5, 0), 400000, 128000, MIDDLE, GPT_THINKER},
    {"gpt-", "", V(4, 1), 1047576, 32768, NONE, GPT},
    {"gpt-4", "", 0, 8192, 2048, NONE, TRAIT_GPT},
    {"gpt-3-5", "", 0, 16385, 4096, NONE, TRAIT_GPT},
    {"o1-mini", "", 0, 128000, 32768, NONE, GPT_THINKER & ~SEES},
    {"o3-mini", "", 0, 200000, 100000, MIDDLE, (GPT_THINKER & ~SEES) | TRAIT_ALWAYS_THINKS},
    {"o1-pro", "", 0, 200000, 100000, MIDDLE, GPT_RESPONDER | TRAIT_ALWAYS_THINKS},
    {"o3-pro", "", 0, 200000, 100000, MIDDLE, GPT_RESPONDER | TRAIT_ALWAYS_THINKS},
    {"o1", "", 0, 200000, 100000, MIDDLE, GPT_THINKER | TRAIT_ALWAYS_THINKS},
    {"o3", "", 0, 200000, 100000, MIDDLE, GPT_THINKER | TRAIT_ALWAYS_THINKS},
    {"o4", "", 0, 200000, 100000, MIDDLE, GPT_THINKER | TRAIT_ALWAYS_THINKS},

    {"claude-fable", "", V(5, 1), 1000000, 128000, UP_TO_MAX, CLAUDE_BOUND},
    {"claude-mythos", "", V(5, 1), 1000000, 128000, UP_TO_MAX, CLAUDE_BOUND},
    {"claude", "", V(5, 5), 1000000, 128000, UP_TO_MAX, CLAUDE_BOUND},
    {"claude", "", V(4, 7), 1000000, 128000, UP_TO_MAX, CLAUDE_4_7},
    {"claude", "", V(4, 6), 1000000, 64000, OPTIONAL, CLAUDE_4_6},
    {"claude", "", V(4, 5), 200000, 64000, OPTIONAL, CLAUDE | THINKS},
    {"claude", "opus", V(4, 0), 200000, 32000, OPTIONAL, CLAUDE | THINKS},
    {"claude", "", V(3, 7), 200000, 64000, OPTIONAL, CLAUDE | THINKS},
    {"claude", "", V(3, 5), 200000, 8192, NONE, CLAUDE},
    {"claude", "", V(3, 0), 200000, 4096, NONE, CLAUDE},
    {"claude", "", 0, 200000, 8192, NONE, CLAUDE},

    {"gemini", "", V(4, 0), 1048576, 32768, MIDDLE, GEMINI_3},
    {"gemini", "", V(3, 0), 1048576, 65536, LOW_HIGH, GEMINI_3},
    {"gemini", "pro", V(2, 5), 1048576, 65536, MIDDLE, GEMINI_2_5 | TRAIT_ALWAYS_THINKS},
    {"gemini", "", V(2, 5), 1048576, 65536, OPTIONAL, GEMINI_2_5},
    {"gemini", "", V(1, 5), 1048576, 8192, NONE, GEMINI},
    {"deep-research", "", 0, 1048576, 65536, MIDDLE, GEMINI_2_5},

    {"grok", "multi-agent", 0, 256000, 30000, MIDDLE, SEES | THINKS | TRAIT_NEEDS_RESPONSES},
    {"grok-4-20", "", 0, 256000, 30000, NONE, SEES | THINKS | TRAIT_NO_EFFORT},
    {"grok", "", V(4, 3), 500000, 30000, UP_TO_XHIGH, SEES | THINKS},
    {"grok", "", V(4, 0), 256000, 30000, NONE, SEES | THINKS | TRAIT_NO_EFFORT},
    {"grok-3-mini", "", 0, 131072, 8192, LOW_HIGH, THINKS | TRAIT_ALWAYS_THINKS},
    {"grok", "", 0, 131072, 8192, NONE, TRAIT_NO_EFFORT},

    {"deepseek-v", "", V(4, 0), 1000000, 384000, HIGH | LEVEL_BIT(LEVEL_OFF), DEEPSEEK},
    {"deepseek-v", "", V(3, 1), 128000, 8192, OPTIONAL, DEEPSEEK},
    {"deepseek-r", "", 0, 128000, 8192, OPTIONAL, DEEPSEEK},
    {"deepseek", "", 0, 128000, 8192, NONE, DEEPSEEK & ~THINKS},
    {"kimi", "", V(3, 0), 1048576, 131072, LOW_HIGH, KIMI | SEES | TRAIT_FIXED_SAMPLING},
    {"kimi", "", V(2, 5), 262144, 32768, OPTIONAL, KIMI | SEES},
    {"kimi", "thinking", 0, 262144, 16384, MIDDLE, KIMI},
    {"kimi", "coding", 0, 262144, 32768, OPTIONAL, KIMI},
    {"kimi", "", 0, 131072, 16384, NONE, KIMI & ~THINKS},
    {"glm", "", V(5, 2), 1000000, 131072, LOW_HIGH, THINKS},
    {"glm", "", V(4, 6), 200000, 131072, OPTIONAL, THINKS},
    {"glm", "", V(4, 5), 131072, 16384, OPTIONAL, THINKS},
    {"minimax-m", "", V(3, 0), 1000000, 131072, MIDDLE, SEES | THINKS | TRAIT_ALWAYS_THINKS},
    {"minimax-m", "", V(2, 0), 196608, 65536, MIDDLE, THINKS | TRAIT_ALWAYS_THINKS},
    {"qwen", "", V(3, 5), 262144, 32768, OPTIONAL, THINKS},
    {"mistral-large", "", 0, 128000, 8192, NONE, 0},
    {"mistral-medium", "", 0, 128000, 8192, NONE, SEES},
    {"llama-3", "", V(3, 1), 128000, 8192, NONE, 0},
};

struct model_facts family_facts(struct str name)
{
    unsigned version = model_name_version(name);
    for (const struct family *each = families; each < families + COUNT_OF(families); each++) {
        if (version >= each->since && str_starts_with(name, str_from(each->start)) &&
            (!each->part[0] || model_name_holds(name, str_from(each->part))))
            return (struct model_facts){SOURCE_FAMILY, each->context_window, each->max_tokens,
                                        each->levels, .traits = each->traits};
    }
    return (struct model_facts){SOURCE_NONE, .context_window = 32768, .max_tokens = 4096};
}
