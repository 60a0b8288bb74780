#include "engine/cli/admin/erasure.h"

bool erasure_claim_session(void *context, struct str session)
{
    struct erasure *erasure = context;
    bool owned = person_owns_session(&erasure->person, session);
    if (owned && !strs_contain(&erasure->sessions, session))
        strs_push(&erasure->admin->arena, &erasure->sessions,
                  arena_copy(&erasure->admin->arena, session));
    return owned;
}

bool erasure_claim(struct erasure *erasure, const struct trace *trace)
{
    struct str peer = trace->peer;
    str_consume(&peer, STR("user:")); /* as a delivery may address them */
    if (!erasure_claim_session(erasure, trace->session) &&
        !map_get(&erasure->marks, trace->marks[0]) && !map_get(&erasure->marks, trace->marks[1]) &&
        !person_is(&erasure->person, trace->channel, peer))
        return false;
    for (size_t i = 0; i < COUNT_OF(trace->marks); i++) {
        if (trace->marks[i].len && !map_get(&erasure->marks, trace->marks[i]))
            map_put(&erasure->marks, arena_copy(&erasure->admin->arena, trace->marks[i]), erasure);
    }
    return true;
}

struct str erasure_chat_mark(struct str channel, struct str chat, struct arena *arena)
{
    return arena_printf(arena, "%s %s", channel.ptr, chat.ptr);
}

static bool claim_row(void *erasure, const struct row_person *person)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str mark = erasure_chat_mark(person->channel, person->chat, &arena);
    return erasure_claim(erasure,
                         &(struct trace){person->channel, person->sender, STR(""), {mark}});
}

static bool claim_but_keep_row(void *erasure, const struct row_person *person)
{
    claim_row(erasure, person);
    return false;
}

bool erasure_in_tables(struct erasure *erasure, struct tables *tables, bool erases)
{
    return tables_erase(erasure->admin, tables, erases ? claim_row : claim_but_keep_row, erasure,
                        erasure->rows);
}
