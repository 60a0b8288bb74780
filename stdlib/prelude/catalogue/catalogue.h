/* What is known of a model from its id alone.
 *
 * The generated table has the models of the day. The families stand in for older and newer ones,
 * and add what the table's source does not record. Neither costs anything until it is asked. */
#ifndef OCL_PRELUDE_CATALOGUE_H
#define OCL_PRELUDE_CATALOGUE_H

#include "stdlib/artifact/model.h"

enum model_host {
    HOST_ANY,
    HOST_ANTHROPIC,
    HOST_AZURE,
    HOST_BEDROCK,
    HOST_DEEPSEEK,
    HOST_GOOGLE,
    HOST_GROQ,
    HOST_MINIMAX,
    HOST_MISTRAL,
    HOST_MOONSHOT,
    HOST_OLLAMA,
    HOST_OPENAI,
    HOST_OPENROUTER,
    HOST_QWEN,
    HOST_TOGETHER,
    HOST_XAI,
    HOST_ZAI,
};

enum thinking_level {
    LEVEL_OFF,
    LEVEL_MINIMAL,
    LEVEL_LOW,
    LEVEL_MEDIUM,
    LEVEL_HIGH,
    LEVEL_XHIGH,
    LEVEL_MAX,
    LEVEL_COUNT,
};

#define LEVEL_BIT(level) (1U << (level))
#define MIDDLE_LEVELS (LEVEL_BIT(LEVEL_LOW) | LEVEL_BIT(LEVEL_MEDIUM) | LEVEL_BIT(LEVEL_HIGH))

enum model_trait {
    TRAIT_IMAGES = 1 << 0,
    TRAIT_REASONS = 1 << 1,
    TRAIT_ADAPTIVE = 1 << 2,       /* in Messages, it takes an effort in place of a budget */
    TRAIT_FIXED_SAMPLING = 1 << 3, /* it refuses a temperature and the like */
    TRAIT_NO_EFFORT = 1 << 4,      /* its reasoning has no levels */
    TRAIT_EFFORT_ALONE = 1 << 5,   /* its host's switch for reasoning does not apply to it */
    TRAIT_TOOL_STREAM = 1 << 6,    /* it streams a call's arguments only if asked */
    TRAIT_SECOND_HAND =
        1 << 7, /* the figures are its sellers', who may offer more than its maker */

    /* Only a family gives these. */
    TRAIT_GPT = 1 << 8,
    TRAIT_CLAUDE = 1 << 9,
    TRAIT_GEMINI = 1 << 10,
    TRAIT_ALWAYS_THINKS = 1 << 11,
    TRAIT_NEEDS_RESPONSES = 1 << 12,        /* chat completions refuse it, or its tools */
    TRAIT_EFFORT_NEEDS_RESPONSES = 1 << 13, /* likewise, once an effort is set */
    TRAIT_THINKING_BUDGET = 1 << 14,        /* Gemini's API takes no level for it */
    TRAIT_BINDS_THINKING = 1 << 15,         /* these four: see struct model_quirks */
    TRAIT_SIGNS_CALLS = 1 << 16,
    TRAIT_REPLAYS_REASONING = 1 << 17,
    TRAIT_LONE_REFERENCES = 1 << 18,
};

enum model_source {
    SOURCE_NONE, /* the figures are cautious guesses */
    SOURCE_FAMILY,
    SOURCE_OTHER_HOST,
    SOURCE_OWN_HOST, /* only then are there prices */
};

struct model_facts {
    enum model_source source;
    uint32_t context_window;
    uint32_t max_tokens; /* the most that may be asked for */
    unsigned levels;     /* of LEVEL_BIT() */
    unsigned traits;
    struct model_prices prices;
};

/* The id may be spelt as on any host. The arena is only for scratch. */
struct model_facts catalogue_find(struct arena *arena, enum model_host host, struct str id);

#endif
