/* A request is stored under one of its account's few places, if that is still free. So neither a
 * burst of strangers nor several nodes can make more of them wait. */
#include "engine/gateway/intake/pairing.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum { CODE_LENGTH = 8, PLACES = 3 };
enum { BY_CHANNEL = 1, BY_ACCOUNT = 2 }; /* fields of a key */

struct pairings {
    struct tables *tables;
    struct outbox *outbox;
};

/* It ends when the last of its calls has been answered. */
struct errand {
    struct arena arena;
    struct pairings *pairings;
    struct pairing subject;
    struct buf *json;
    void (*on_read)(struct errand *errand, const struct table_answer *answer);
    void (*on_written)(struct errand *errand, const struct table_answer *answer); /* may be NULL */
    struct table_handle reads;
    struct table_handle writes;
    size_t count;
    struct error *error;
    pairing_done *done; /* may be NULL */
    void *context;
};

static void take_answer(struct errand *errand, const struct table_answer *answer,
                        void (*step)(struct errand *errand, const struct table_answer *answer))
{
    if (answer->error && !errand->error) {
        errand->error = ARENA_NEW(&errand->arena, struct error);
        *errand->error = *answer->error;
    }
    if (step && !errand->error)
        step(errand, answer);
    if (table_is_awaited(&errand->reads) || table_is_awaited(&errand->writes))
        return;
    if (errand->done)
        errand->done(errand->context, errand->count, errand->error);
    arena_release(&errand->arena);
    free(errand);
}

static void on_read(void *context, const struct table_answer *answer)
{
    struct errand *errand = context;
    take_answer(errand, answer, errand->on_read);
}

static void on_written(void *context, const struct table_answer *answer)
{
    struct errand *errand = context;
    take_answer(errand, answer, errand->on_written);
}

static struct errand *errand_new(struct errand start)
{
    struct errand *errand = NEW(struct errand);
    *errand = start;
    record_clone(table_specs[TABLE_PAIRED].record, &start.subject, &errand->arena,
                 &errand->subject);
    errand->reads = (struct table_handle){on_read, .context = errand};
    errand->writes = (struct table_handle){on_written, .context = errand};
    return errand;
}

static void look_up(struct errand *errand, enum table table, size_t fields)
{
    table_scan(errand->pairings->tables, table, &errand->subject, fields, &errand->reads);
}

/* The outbox takes each kind of notice just once for a request. */
static void tell(struct errand *errand, const struct pairing *request, const char *kind,
                 struct str text)
{
    if (request->chat.len)
        outbox_add(
            errand->pairings->outbox,
            arena_printf(&errand->arena, "%s-%s-%s", kind, request->code.ptr, request->sender.ptr),
            &(struct destination){request->channel, request->account, .chat = request->chat}, text);
}

static void tell_code(struct errand *errand, const struct pairing *request)
{
    tell(errand, request, "pairing",
         arena_printf(&errand->arena,
                      "This assistant does not know you yet. Give its operator the code `%s`, "
                      "to be used as `ocl-engine pairing approve %s`.",
                      request->code.ptr, request->code.ptr));
}

/* No two characters of a code look alike. */
static struct str new_code(struct arena *arena)
{
    static const char alphabet[] = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    uint8_t random[CODE_LENGTH];
    char code[CODE_LENGTH];
    random_bytes(random, sizeof random);
    for (size_t i = 0; i < CODE_LENGTH; i++)
        code[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    return arena_copy(arena, (struct str){code, sizeof code});
}

/* A sender who waits is told again, since whoever gave the code may have died before saying so. */
static void take_free_place(struct errand *errand, const struct table_answer *requests)
{
    struct pairing *own = &errand->subject;
    own->place = 0;
    VEC_EACH (entry, &requests->found) {
        const struct pairing *request = entry->row;
        if (str_eq(request->sender, own->sender)) {
            tell_code(errand, request);
            return;
        }
        own->place += request->place == own->place;
    }
    if (requests->found.count >= PLACES)
        return;
    own->code = new_code(&errand->arena);
    own->asked_ms = (uint64_t)clock_wall_ms();
    table_put_if(errand->pairings->tables, TABLE_PAIRING_REQUESTS, own, NULL, &errand->writes);
}

static void on_place_tried(struct errand *errand, const struct table_answer *answer)
{
    const struct pairing *own = &errand->subject;
    if (!answer->applied) {
        look_up(errand, TABLE_PAIRING_REQUESTS, BY_ACCOUNT);
        return;
    }
    log_info("pairing requested", LOG_STR("channel", own->channel),
             LOG_STR("account", own->account), LOG_STR("sender", own->sender));
    tell_code(errand, own);
}

static void log_failed_offer(UNUSED void *context, UNUSED size_t count, const struct error *error)
{
    if (error)
        log_error("cannot give a pairing code", LOG_TEXT("cause", error->message));
}

static struct pairing row_of(const struct pairing_party *party)
{
    return (struct pairing){party->where.channel, party->where.account, party->sender, party->name,
                            .chat = party->where.chat};
}

void pairing_offer(struct pairings *pairings, const struct pairing_party *party)
{
    look_up(errand_new((struct errand){.pairings = pairings,
                                       .subject = row_of(party),
                                       .on_read = take_free_place,
                                       .on_written = on_place_tried,
                                       .done = log_failed_offer}),
            TABLE_PAIRING_REQUESTS, BY_ACCOUNT);
}

bool pairing_is_approved(struct pairings *pairings, const struct pairing_party *party,
                         bool *approved, struct error *error)
{
    struct pairing key = row_of(party);
    return table_has(pairings->tables, TABLE_PAIRED, &key, approved, error);
}

static void let_in(struct errand *errand, const struct table_answer *requests)
{
    struct tables *tables = errand->pairings->tables;
    VEC_EACH (entry, &requests->found) {
        struct pairing *request = entry->row;
        if (!str_eq_ascii_nocase(request->code, errand->subject.code))
            continue;
        tell(errand, request, "paired",
             STR("You have been let in. Please send your message again."));
        table_delete_if(tables, TABLE_PAIRING_REQUESTS, entry, NULL);
        request->code = STR("");
        request->place = 0;
        table_put(tables, TABLE_PAIRED, request, &errand->writes);
        errand->count = 1;
        return;
    }
}

void pairing_approve(struct pairings *pairings, struct str code, pairing_done *done, void *context)
{
    look_up(errand_new((struct errand){.pairings = pairings,
                                       .subject.code = code,
                                       .on_read = let_in,
                                       .done = done,
                                       .context = context}),
            TABLE_PAIRING_REQUESTS, 0);
}

/* A request may have been approved since it was read, so its pairing goes too. */
static void delete_senders_rows(struct errand *errand, const struct table_answer *answer)
{
    VEC_EACH (entry, &answer->found) {
        const struct pairing *pairing = entry->row;
        if (str_eq(pairing->sender, errand->subject.sender)) {
            if (answer->table == TABLE_PAIRING_REQUESTS)
                table_delete_if(errand->pairings->tables, answer->table, entry, NULL);
            table_delete(errand->pairings->tables, TABLE_PAIRED, pairing, &errand->writes);
            errand->count++;
        }
    }
}

void pairing_revoke(struct pairings *pairings, struct str channel, struct str sender,
                    pairing_done *done, void *context)
{
    struct errand *errand = errand_new((struct errand){.pairings = pairings,
                                                       .subject = {channel, .sender = sender},
                                                       .on_read = delete_senders_rows,
                                                       .done = done,
                                                       .context = context});
    look_up(errand, TABLE_PAIRING_REQUESTS, BY_CHANNEL);
    look_up(errand, TABLE_PAIRED, BY_CHANNEL);
}

static int by_time_asked(const void *a, const void *b)
{
    const struct pairing *left = ((const struct table_entry *)a)->row;
    const struct pairing *right = ((const struct table_entry *)b)->row;
    return (left->asked_ms > right->asked_ms) - (left->asked_ms < right->asked_ms);
}

static void put_rows(struct errand *errand, const struct table_answer *answer)
{
    struct buf *json = errand->json;
    if (answer->found.count)
        qsort(answer->found.items, answer->found.count, sizeof(struct table_entry), by_time_asked);
    VEC_EACH (entry, &answer->found) {
        const struct pairing *pairing = entry->row;
        json_open_object(json, NULL);
        json_put_str(json, "channel", pairing->channel);
        json_put_str(json, "account", pairing->account);
        json_put_str(json, "sender", pairing->sender);
        json_put_str(json, "name", pairing->name);
        json_put_str(json, "state",
                     answer->table == TABLE_PAIRED ? STR("approved") : STR("waiting"));
        json_put_str(json, "code", pairing->code);
        json_put_str(json, "asked", CLOCK_TEXT(pairing->asked_ms));
        json_close_object(json);
        errand->count++;
    }
}

void pairing_list(struct pairings *pairings, struct buf *json, pairing_done *done, void *context)
{
    struct errand *errand = errand_new((struct errand){
        .pairings = pairings, .json = json, .on_read = put_rows, .done = done, .context = context});
    look_up(errand, TABLE_PAIRING_REQUESTS, 0);
    look_up(errand, TABLE_PAIRED, 0);
}

struct pairings *pairings_open(struct runtime *runtime, struct outbox *outbox)
{
    struct pairings *pairings = NEW(struct pairings);
    *pairings = (struct pairings){runtime->tables, outbox};
    return pairings;
}

void pairings_close(struct pairings *pairings)
{
    free(pairings);
}
