/* Messages are "result NUMBER OUTCOME BODY", "delta NUMBER RETRACT TEXT" and "stranded NUMBER". */
#include "engine/gateway/dispatch/callers.h"

#include <inttypes.h>
#include <stdlib.h>

/* A result that has come, but that a failover could still undo. */
struct unconfirmed {
    struct callers *callers;
    uint64_t number;
    struct str body;
};

struct caller *callers_find(const struct callers *callers, uint64_t number)
{
    return map_get(&callers->by_number, map_number_key(&number));
}

/* Removes the number from the start of the text. */
static struct caller *take_caller(const struct callers *callers, struct str *text)
{
    struct str digits;
    uint64_t number;
    str_cut(*text, ' ', &digits, text);
    return str_to_uint(digits, UINT64_MAX, &number) ? callers_find(callers, number) : NULL;
}

struct str callers_add(struct callers *callers, struct caller *caller, struct arena *arena)
{
    caller->number = ++callers->last_number;
    map_put(&callers->by_number, map_number_key(&caller->number), caller);
    return arena_printf(arena, "%s %" PRIu64, cluster_member(callers->cluster).ptr, caller->number);
}

void callers_remove(struct callers *callers, struct caller *caller)
{
    map_remove(&callers->by_number, map_number_key(&caller->number));
}

static void end(struct callers *callers, struct caller *caller, enum outcome outcome,
                struct str body)
{
    callers_remove(callers, caller);
    caller->on_result(caller, outcome, body);
}

/* After an error, the caller is told when the membership ends. */
static void on_confirmed(void *context, UNUSED const redisReply *reply, const struct error *error)
{
    struct unconfirmed *result = context;
    struct caller *caller = callers_find(result->callers, result->number);
    if (caller && !error)
        end(result->callers, caller, OUTCOME_OK, result->body);
    str_free(&result->body);
    free(result);
}

/* Redis publishes a result before a replica has the turn. One that has a later write has it too. */
static void end_once_confirmed(struct callers *callers, const struct caller *caller,
                               struct str body)
{
    struct unconfirmed *result = NEW(struct unconfirmed);
    *result = (struct unconfirmed){callers, caller->number, str_clone(body)};
    cluster_call(callers->cluster, "confirm", NULL, on_confirmed, result);
}

static void on_result(void *context, struct str message)
{
    struct callers *callers = context;
    struct caller *caller = take_caller(callers, &message);
    struct str name;
    str_cut(message, ' ', &name, &message);
    int outcome = record_enum_value(outcome_names, name);
    if (caller && outcome == OUTCOME_OK && cluster_has_replica(callers->cluster))
        end_once_confirmed(callers, caller, message);
    else if (caller)
        end(callers, caller, outcome < 0 ? OUTCOME_UNAVAILABLE : (enum outcome)outcome, message);
}

static void give_delta(struct callers *callers, struct caller *caller,
                       const struct turn_delta *delta)
{
    if (caller->streaming == STREAMING_OFF || (!caller->streamed && !delta->text.len))
        return;
    if (delta->retract && caller->streamed && caller->streaming == STREAMING_APPEND_ONLY) {
        end(callers, caller, OUTCOME_UNAVAILABLE, STR("the node that ran the turn has gone"));
        return;
    }
    caller->streamed = true;
    caller->on_delta(caller, delta);
}

static void on_delta(void *callers, struct str message)
{
    struct caller *caller = take_caller(callers, &message);
    struct turn_delta delta = {.retract = str_starts_with(message, STR("1")),
                               .text = str_skip(message, 2)};
    if (caller)
        give_delta(callers, caller, &delta);
}

static void on_stranded(void *callers, struct str message)
{
    struct caller *caller = take_caller(callers, &message);
    if (caller && caller->on_stranded)
        caller->on_stranded(caller);
}

static void first_of(struct str addresses, struct str *member, struct str *number)
{
    struct str rest;
    str_cut(addresses, ',', &addresses, &rest);
    str_cut(addresses, ' ', member, number);
}

struct caller *callers_first_here(const struct callers *callers, struct str addresses)
{
    struct str member;
    struct str number;
    first_of(addresses, &member, &number);
    return str_eq(member, cluster_member(callers->cluster)) ? take_caller(callers, &number) : NULL;
}

void callers_send_delta(struct callers *callers, struct str addresses,
                        const struct turn_delta *delta)
{
    struct caller *here = callers_first_here(callers, addresses);
    struct str member;
    struct str number;
    first_of(addresses, &member, &number);
    if (here) {
        give_delta(callers, here, delta);
    } else if (member.len) {
        AUTO(buf_release) struct buf message = {0};
        buf_printf(&message, "%.*s %d ", STR_ARG(number), delta->retract);
        buf_add(&message, delta->text);
        cluster_send(callers->cluster, member, "delta", buf_str(&message));
    }
}

/* One that is added meanwhile is left to fail with its call. */
static void on_lost(void *context)
{
    struct callers *callers = context;
    AUTO(map_release) struct map lost = callers->by_number;
    callers->by_number = (struct map){0};
    size_t cursor = 0;
    for (struct caller *caller; (caller = map_next(&lost, &cursor));)
        caller->on_result(caller, OUTCOME_UNAVAILABLE, STR("this node has lost its cluster"));
}

void callers_init(struct callers *callers, struct cluster *cluster)
{
    *callers = (struct callers){
        .cluster = cluster,
        .results = {.on[CLUSTER_LOST] = on_lost,
                    .topic = "result",
                    .on_message = on_result,
                    .context = callers},
        .deltas = {.topic = "delta", .on_message = on_delta, .context = callers},
        .strandings = {.topic = "stranded", .on_message = on_stranded, .context = callers},
    };
    cluster_watch(cluster, &callers->results);
    cluster_watch(cluster, &callers->deltas);
    cluster_watch(cluster, &callers->strandings);
}

void callers_release(struct callers *callers)
{
    map_release(&callers->by_number);
}
