#include "engine/channels/seat.h"

#include "engine/channels/outbox.h"
#include "engine/core/log.h"

#include <stdlib.h>

enum { NOTE_RETRY_MS = 3000 };

bool seat_is_fit(const struct seat *seat)
{
    return seat->account && seat->account->health != ACCOUNT_OFF &&
           seat->seats->gateway->phase == GATEWAY_RUNNING;
}

static bool wants_role(const struct seat *seat)
{
    return seat->account && (seat_is_fit(seat) || !seat->has_heir);
}

bool seat_is_held(const struct seat *seat)
{
    return seat->active && seat->has_note && role_is_held(&seat->role);
}

static void announce(struct seat *seat)
{
    if (seat->seats->backend->announce)
        seat->seats->backend->announce(seat);
}

static void drop_role(struct seat *seat)
{
    role_drop(&seat->role);
    seat->has_note = false;
}

static void free_seat(struct seat *seat)
{
    drop_role(seat);
    announce(seat);
    if (seat->seats->backend->forget)
        seat->seats->backend->forget(seat);
    timer_release(&seat->review);
    timer_release(&seat->note_retry);
    str_free(&seat->note);
    arena_release(&seat->arena);
    free(seat);
}

/* Any node takes a webhook, so an account that has one receives on all of them. */
static void run_account(struct seat *seat, bool was_active)
{
    struct account *account = seat->account;
    struct gateway *gateway = seat->seats->gateway;
    bool gained = seat->active && !was_active;
    if (gained)
        outbox_take_up(gateway->outbox, str_from(account->channel->name), account->settings.id);
    if (seat->active != was_active && gateway->cluster)
        log_info(gained ? "account held" : "account released", LOG_STR("account", seat->name));

    if (gateway->phase != GATEWAY_RUNNING)
        account_stop(account);
    else if (!seat->active && !account->webhook_path.len)
        account_stand_by(account);
    else if (!account->receiving)
        account_start(account);
    else if (gained && account->channel->on_held)
        account->channel->on_held(account);
}

/* Brings the role and the account into line with all that is known. */
static void review(void *context)
{
    struct seat *seat = context;
    if (wants_role(seat) && !seat->role.roles)
        role_want(seat->seats->gateway, &seat->role);
    bool was_active = seat->active;
    seat->active = wants_role(seat) && seat->has_note;
    if (seat->account)
        run_account(seat, was_active);
    if (wants_role(seat) || seat->sends)
        return;
    if (seat->account) {
        drop_role(seat);
    } else {
        map_remove(&seat->seats->by_name, seat->name);
        free_seat(seat);
    }
}

static void on_gained(struct role *role)
{
    struct seat *seat = CONTAINER_OF(role, struct seat, role);
    seat->seats->backend->load_note(seat);
}

static void on_lost(struct role *role)
{
    struct seat *seat = CONTAINER_OF(role, struct seat, role);
    seat->has_note = false;
    if (seat->sends)
        outbox_halt(seat->seats->gateway->outbox);
    review(seat);
}

void seat_on_note(struct seat *seat, struct str note)
{
    str_free(&seat->note);
    seat->note = str_clone(note);
    seat->has_note = seat->role.held;
    timer_soon(&seat->review);
}

static void retry_note(void *context)
{
    struct seat *seat = context;
    if (seat->account && seat->role.held && !seat->has_note)
        on_gained(&seat->role);
}

void seat_on_unread_note(struct seat *seat, const struct error *error)
{
    log_error("cannot read where an account left off", LOG_STR("account", seat->name),
              LOG_TEXT("cause", error->message));
    timer_start(&seat->note_retry, NOTE_RETRY_MS);
}

void seat_on_heir(struct seat *seat, bool has_heir)
{
    seat->has_heir = has_heir;
    timer_soon(&seat->review);
}

void seat_changed(struct seat *seat)
{
    announce(seat);
    timer_soon(&seat->review);
}

static struct seat *add_seat(struct seats *seats, struct str name)
{
    struct seat *seat = NEW(struct seat);
    seat->seats = seats;
    seat->name = arena_copy(&seat->arena, name);
    seat->role = (struct role){.name = arena_printf(&seat->arena, "account:%s", seat->name.ptr),
                               .on_gained = on_gained,
                               .on_lost = on_lost};
    timer_init(&seat->review, seats->gateway->loop, review, seat);
    timer_init(&seat->note_retry, seats->gateway->loop, retry_note, seat);
    map_put(&seats->by_name, seat->name, seat);
    return seat;
}

void seat_take(struct seats *seats, struct str name, struct account *account)
{
    struct seat *seat = map_get(&seats->by_name, name);
    account->seat = seat = seat ? seat : add_seat(seats, name);
    seat->account = account;
    announce(seat);
    review(seat);
}

void seat_vacate(struct seat *seat)
{
    seat->account = NULL;
    timer_soon(&seat->review);
}

void seat_begin_send(struct seat *seat)
{
    seat->sends++;
}

void seat_end_send(struct seat *seat)
{
    if (!--seat->sends && !seat->active)
        timer_soon(&seat->review);
}

void seats_init(struct seats *seats, struct gateway *gateway)
{
    *seats =
        (struct seats){gateway, .backend = gateway->cluster ? &seats_in_redis : &seats_in_sqlite};
    if (seats->backend->open)
        seats->backend->open(seats);
}

void seats_release(struct seats *seats)
{
    size_t cursor = 0;
    for (struct seat *seat; (seat = map_next(&seats->by_name, &cursor));)
        free_seat(seat);
    map_release(&seats->by_name);
}
