#include "engine/gateway/delivery/holder.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/os/log.h"

#include <stdlib.h>

enum { NOTE_RETRY_MS = 3000 };

bool holder_is_fit(const struct holder *holder)
{
    return holder->account && holder->account->health != ACCOUNT_OFF &&
           holder->holders->runtime->phase == PHASE_RUNNING;
}

static bool wants_role(const struct holder *holder)
{
    return holder->account && (holder_is_fit(holder) || !holder->has_heir);
}

bool holder_may_act(const struct holder *holder)
{
    return holder->active && holder->has_note && role_is_held(&holder->role);
}

static void announce(struct holder *holder)
{
    if (holder->holders->peers)
        holder->holders->peers->announce(holder);
}

static void drop_role(struct holder *holder)
{
    role_drop(&holder->role);
    table_cancel(&holder->note_reading);
    holder->has_note = false;
}

static void free_holder(struct holder *holder)
{
    drop_role(holder);
    announce(holder);
    if (holder->holders->peers)
        holder->holders->peers->forget(holder);
    timer_release(&holder->review);
    timer_release(&holder->note_retry);
    str_free(&holder->note);
    arena_release(&holder->arena);
    free(holder);
}

/* Any node takes a webhook, so an account that has one receives on all of them. */
static void run_account(struct holder *holder, bool was_active)
{
    struct account *account = holder->account;
    struct runtime *runtime = holder->holders->runtime;
    bool gained = holder->active && !was_active;
    if (gained)
        outbox_take_up(holder->holders->outbox, str_from(account->channel->name),
                       account->settings.id);
    if (holder->active != was_active && runtime->cluster)
        log_info(gained ? "account held" : "account released", LOG_STR("account", holder->name));

    if (runtime->phase != PHASE_RUNNING)
        account_stop(account);
    else if (!holder->active && !account->webhook_path.len)
        account_stand_by(account);
    else if (!account->receiving)
        account_start(account);
    else if (gained && account->channel->on_held)
        account->channel->on_held(account);
}

/* Brings the role and the account into line with all that is known. */
static void review(void *context)
{
    struct holder *holder = context;
    if (wants_role(holder) && !holder->role.roles)
        role_want(holder->holders->roles, &holder->role);
    bool was_active = holder->active;
    holder->active = wants_role(holder) && holder->has_note;
    if (holder->account)
        run_account(holder, was_active);
    if (wants_role(holder) || holder->sends)
        return;
    if (holder->account) {
        drop_role(holder);
    } else {
        map_remove(&holder->holders->by_name, holder->name);
        free_holder(holder);
    }
}

static void on_gained(struct role *role)
{
    struct holder *holder = CONTAINER_OF(role, struct holder, role);
    table_get(holder->holders->runtime->tables, TABLE_ACCOUNT_NOTES,
              &(struct account_note){.account = holder->name}, &holder->note_reading);
}

static void on_lost(struct role *role)
{
    struct holder *holder = CONTAINER_OF(role, struct holder, role);
    table_cancel(&holder->note_reading);
    holder->has_note = false;
    if (holder->sends)
        outbox_halt(holder->holders->outbox);
    review(holder);
}

/* The account does not start without its note, which is asked for again. */
static void on_note(void *context, const struct table_answer *answer)
{
    struct holder *holder = context;
    if (answer->error) {
        log_error("cannot read where an account left off", LOG_STR("account", holder->name),
                  LOG_TEXT("cause", answer->error->message));
        timer_start(&holder->note_retry, NOTE_RETRY_MS);
        return;
    }
    const struct account_note *stored = answer->found.count ? answer->found.items[0].row : NULL;
    str_free(&holder->note);
    holder->note = str_clone(stored ? stored->note : STR(""));
    holder->has_note = true;
    review(holder);
}

static void retry_note(void *context)
{
    struct holder *holder = context;
    if (holder->account && holder->role.held && !holder->has_note)
        on_gained(&holder->role);
}

void holder_on_heir(struct holder *holder, bool has_heir)
{
    holder->has_heir = has_heir;
    timer_soon(&holder->review);
}

void holder_changed(struct holder *holder)
{
    announce(holder);
    timer_soon(&holder->review);
}

static struct holder *add_holder(struct holders *holders, struct str name)
{
    struct holder *holder = NEW(struct holder);
    holder->holders = holders;
    holder->name = arena_copy(&holder->arena, name);
    holder->role =
        (struct role){.name = arena_printf(&holder->arena, "account:%s", holder->name.ptr),
                      .on_gained = on_gained,
                      .on_lost = on_lost};
    holder->note_reading = (struct table_handle){on_note, .context = holder};
    timer_init(&holder->review, holders->runtime->loop, review, holder);
    timer_init(&holder->note_retry, holders->runtime->loop, retry_note, holder);
    map_put(&holders->by_name, holder->name, holder);
    return holder;
}

void holder_take(struct holders *holders, struct str name, struct account *account)
{
    struct holder *holder = map_get(&holders->by_name, name);
    account->holder = holder = holder ? holder : add_holder(holders, name);
    holder->account = account;
    announce(holder);
    review(holder);
}

void holder_vacate(struct holder *holder)
{
    holder->account = NULL;
    timer_soon(&holder->review);
}

/* In a cluster a write that fails costs the role, and the note is then loaded afresh. Alone, only
 * the table knows whether the last one was stored. */
void holder_save_note(struct holder *holder, struct str note)
{
    struct runtime *runtime = holder->holders->runtime;
    if (!runtime->cluster || !str_eq(note, holder->note))
        table_put(runtime->tables, TABLE_ACCOUNT_NOTES, &(struct account_note){holder->name, note},
                  NULL);
    str_free(&holder->note);
    holder->note = str_clone(note);
}

void holder_begin_send(struct holder *holder)
{
    holder->sends++;
}

void holder_end_send(struct holder *holder)
{
    if (!--holder->sends && !holder->active)
        timer_soon(&holder->review);
}

void holders_init(struct holders *holders, struct runtime *runtime, struct roles *roles)
{
    *holders =
        (struct holders){runtime, roles, .peers = runtime->cluster ? &holders_in_redis : NULL};
    if (holders->peers)
        holders->peers->open(holders);
}

void holders_release(struct holders *holders)
{
    size_t cursor = 0;
    for (struct holder *holder; (holder = map_next(&holders->by_name, &cursor));)
        free_holder(holder);
    map_release(&holders->by_name);
}
