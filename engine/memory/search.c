#include "engine/memory/search.h"

#include "engine/memory/sketch.h"
#include "engine/memory/vector_index.h"
#include "engine/memory/words.h"

#include <math.h>

/* A word in more entries than this is too common to be worth ranking them all. */
enum { COMMON_WORD_ENTRIES = 2000 };

struct candidate {
    int64_t entry;
    uint32_t keyword_rank;
    double weight; /* of the query's words that it has */
};

struct term {
    struct str match;
    double weight;
    bool common;
    VEC(int64_t) entries; /* the first of those that have it */
};

struct search {
    struct collection *collection;
    struct arena *arena;
    VEC(struct term) terms;
    VEC(struct candidate) candidates;
    double total_weight;
};

static bool take_occurrence(void *context, sqlite3_stmt *row)
{
    struct search *search = context;
    struct term *term = &search->terms.items[search->terms.count - 1];
    *VEC_PUSH(search->arena, &term->entries) = sqlite3_column_int64(row, 0);
    term->common = term->entries.count == COMMON_WORD_ENTRIES;
    return !term->common;
}

/* A word weighs by its rarity, as in BM25. */
static void weigh_terms(struct search *search, struct str query)
{
    struct strs matches = words_to_match(search->arena, query);
    double entries =
        (double)collection_int(search->collection, "SELECT count(*) FROM entries", NULL);
    VEC_EACH (match, &matches) {
        struct term *term = VEC_PUSH(search->arena, &search->terms);
        term->match = *match;
        collection_rows(search->collection, "SELECT rowid FROM words WHERE words MATCH ?",
                        SQL_ARGS(SQL_STR(*match)), take_occurrence, search);
        term->weight = log((entries + 1) / (term->entries.count + 0.5));
        search->total_weight += term->weight;
    }
}

static bool take_match(void *context, sqlite3_stmt *row)
{
    struct search *search = context;
    uint32_t rank = search->candidates.count + 1;
    *VEC_PUSH(search->arena, &search->candidates) =
        (struct candidate){.entry = sqlite3_column_int64(row, 0), .keyword_rank = rank};
    return true;
}

#define SCOPES SQL_LIST("?2")

/* Every word counts in the ranking, but without with_common only entries that have a rare word are
 * ranked. */
static void find_matches(struct search *search, const struct strs *scopes, bool with_common)
{
    struct strs required = {0};
    struct strs all = {0};
    VEC_EACH (term, &search->terms) {
        if (term->entries.count)
            strs_push(search->arena, &all, term->match);
        if (term->entries.count && (with_common || !term->common))
            strs_push(search->arena, &required, term->match);
    }
    if (!required.count)
        return;
    struct str match = strs_join(search->arena, &required, STR(" OR "));
    if (required.count < all.count)
        match = arena_printf(search->arena, "(%s) AND (%s)", match.ptr,
                             strs_join(search->arena, &all, STR(" OR ")).ptr);
    collection_rows(search->collection,
                    "SELECT e.id FROM words CROSS JOIN entries e ON e.id = words.rowid"
                    " WHERE words MATCH ?1 AND e.scope IN " SCOPES
                    " ORDER BY bm25(words), e.id DESC LIMIT ?3",
                    SQL_ARGS(SQL_STR(match), SQL_STR(collection_list(search->arena, scopes)),
                             SQL_INT(SEARCH_DEPTH)),
                    take_match, search);
}

static void add_neighbours(struct search *search, const struct neighbours *nearest)
{
    VEC_EACH (neighbour, nearest) {
        bool known = false;
        VEC_EACH (candidate, &search->candidates)
            known = known || candidate->entry == neighbour->entry;
        if (!known)
            VEC_PUSH(search->arena, &search->candidates)->entry = neighbour->entry;
    }
}

static void credit(struct search *search, const struct term *term, int64_t entry)
{
    VEC_EACH (candidate, &search->candidates)
        candidate->weight += candidate->entry == entry ? term->weight : 0;
}

static bool take_later_occurrence(void *context, sqlite3_stmt *row)
{
    struct search *search = context;
    credit(search, &search->terms.items[search->terms.count - 1], sqlite3_column_int64(row, 0));
    return true;
}

/* Uses up the terms. */
static void weigh_candidates(struct search *search)
{
    for (; search->terms.count; search->terms.count--) {
        const struct term *term = &search->terms.items[search->terms.count - 1];
        VEC_EACH (entry, &term->entries)
            credit(search, term, *entry);
        if (term->common)
            collection_rows(search->collection,
                            "SELECT rowid FROM words WHERE words MATCH ? AND rowid > ?",
                            SQL_ARGS(SQL_STR(term->match),
                                     SQL_INT(term->entries.items[term->entries.count - 1])),
                            take_later_occurrence, search);
    }
}

struct memory_hits search_collection(struct collection *collection,
                                     const struct memory_caller *caller,
                                     const struct memory_order *order, struct arena *arena)
{
    AUTO(arena_release) struct arena scratch = {0};
    struct search search = {.collection = collection, .arena = &scratch};
    weigh_terms(&search, order->text);
    find_matches(&search, &caller->readable, false);
    if (!search.candidates.count)
        find_matches(&search, &caller->readable, true);

    struct space space = space_of_model(collection, caller->agent, order->model);
    bool by_meaning = space.dimensions && space.dimensions == vector_dimensions(order->vector);
    if (by_meaning) {
        struct neighbours nearest = vector_index_search(collection, &space, &caller->readable,
                                                        order->vector, SEARCH_DEPTH, &scratch);
        add_neighbours(&search, &nearest);
    }
    weigh_candidates(&search);

    struct memory_hits hits = {0};
    VEC_EACH (candidate, &search.candidates) {
        struct memory_hit *hit = entries_read(collection, candidate->entry, &hits, arena);
        float cosine = 0;
        if (!hit)
            continue;
        hit->keyword_rank = candidate->keyword_rank;
        if (candidate->weight > 0)
            hit->coverage = (uint32_t)(candidate->weight / search.total_weight * HIT_SCALE);
        if (by_meaning &&
            vector_index_cosine(collection, &space, candidate->entry, order->vector, &cosine))
            hit->nearness = (uint32_t)((2 + cosine) * HIT_SCALE);
    }
    return hits;
}
