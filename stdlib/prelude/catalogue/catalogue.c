#include "stdlib/prelude/catalogue/catalogue.h"

#include "stdlib/prelude/catalogue/families.h"
#include "stdlib/prelude/catalogue/names.h"

/* It holds no pointer, so that the table needs no relocation. */
struct row {
    char name[44];
    uint8_t host;
    uint8_t levels;
    uint16_t traits;
    uint32_t context_window;
    uint32_t max_tokens;
    uint32_t prices[4];
};

/* The traits, as models.def spells them. */
enum {
    IMAGES = TRAIT_IMAGES,
    REASONS = TRAIT_REASONS,
    ADAPTIVE = TRAIT_ADAPTIVE,
    FIXED_SAMPLING = TRAIT_FIXED_SAMPLING,
    NO_EFFORT = TRAIT_NO_EFFORT,
    EFFORT_ALONE = TRAIT_EFFORT_ALONE,
    TOOL_STREAM = TRAIT_TOOL_STREAM,
    SECOND_HAND = TRAIT_SECOND_HAND,
};

static const struct row rows[] = {
#define MODEL(name, host, window, cap, levels, traits, ...)                                        \
    {name, HOST_##host, levels, traits, window, cap, {__VA_ARGS__}},
#include "stdlib/prelude/catalogue/models.def"
#undef MODEL
};

/* The host's own row, or else the one for any host, or NULL. */
static const struct row *row_named(enum model_host host, struct str name)
{
    size_t low = 0;
    for (size_t high = COUNT_OF(rows); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (str_compare(str_from(rows[middle].name), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct row *found = NULL;
    for (; low < COUNT_OF(rows) && str_is(name, rows[low].name); low++) {
        if (rows[low].host == host || (rows[low].host == HOST_ANY && !found))
            found = &rows[low];
    }
    return found;
}

/* The name of a deployment on Azure is its owner's choice, so it may end in anything. */
static const struct row *closest_row(enum model_host host, struct str name)
{
    const struct row *row = row_named(host, name);
    while (!row &&
           (model_name_drop_snapshot(&name) || (host == HOST_AZURE && model_name_drop_word(&name))))
        row = row_named(host, name);
    return row;
}

static struct model_facts facts_of(enum model_host host, struct str name)
{
    const struct model_facts family = family_facts(name);
    struct model_facts facts = family;
    const struct row *row = closest_row(host, name);
    if (row) {
        bool is_own = host != HOST_ANY && row->host == host;
        facts = (struct model_facts){
            .source = is_own ? SOURCE_OWN_HOST : SOURCE_OTHER_HOST,
            .context_window = row->context_window,
            .max_tokens = row->max_tokens,
            .levels = row->levels,
            .traits = row->traits | (family.traits & ~(unsigned)(TRAIT_IMAGES | TRAIT_REASONS)),
            .prices = {row->prices[0], row->prices[1], row->prices[2], row->prices[3]},
        };
    }
    if (facts.traits & TRAIT_SECOND_HAND && family.source) {
        facts.context_window = (uint32_t)size_min(facts.context_window, family.context_window);
        facts.max_tokens = (uint32_t)size_min(facts.max_tokens, family.max_tokens);
    }
    if (facts.traits & TRAIT_ALWAYS_THINKS)
        facts.levels &= ~LEVEL_BIT(LEVEL_OFF);
    return facts;
}

/* A seller or an owner may put words of their own first, as in prod-gpt-4o. */
static struct model_facts facts_within(enum model_host host, struct str name)
{
    struct model_facts facts = facts_of(host, name);
    for (struct str word; !facts.source && str_cut(name, '-', &word, &name);) {
        if (family_facts(name).source)
            facts = facts_of(host, name);
    }
    return facts;
}

struct model_facts catalogue_find(struct arena *arena, enum model_host host, struct str id)
{
    struct str name = model_name_of(arena, id);
    struct model_facts facts = facts_within(host, name);

    /* A tag may name another model, as in gpt-oss:20b, or only other terms for the same. */
    struct str tag;
    if (facts.source <= SOURCE_FAMILY && str_cut(id, ':', &id, &tag)) {
        struct model_facts untagged = facts_within(host, model_name_of(arena, id));
        facts = untagged.source > facts.source ? untagged : facts;
        if (str_is(tag, "free"))
            facts.prices = (struct model_prices){0};
    }
    return facts;
}
