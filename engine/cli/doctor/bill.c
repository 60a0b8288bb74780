#include "engine/cli/doctor/bill.h"

#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <inttypes.h>

enum { MILLION = 1000000, MICRODOLLARS_SHOWN = 100 };

void cost_add(struct cost *cost, const struct model_prices *prices, struct usage usage)
{
    uint64_t cached = prices->cache_read ? size_min(usage.cached, usage.input) : 0;
    uint64_t millionths = (usage.input - cached) * prices->input + cached * prices->cache_read +
                          usage.output * prices->output;
    cost->tokens += usage.input + usage.output;
    cost->microdollars += (millionths + MILLION - 1) / MILLION;
}

void bill_add_unpriced(struct bill *bill, struct arena *arena, struct str model)
{
    if (!strs_contain(&bill->unpriced, model))
        strs_push(arena, &bill->unpriced, model);
}

/* Rounded up, so that no spending reads as none. */
static void add_dollars(struct buf *out, uint64_t microdollars)
{
    microdollars += MICRODOLLARS_SHOWN - 1;
    buf_printf(out, "$%" PRIu64 ".%04" PRIu64, microdollars / MILLION,
               microdollars % MILLION / MICRODOLLARS_SHOWN);
}

/* Ends the sentence. */
static void add_money(struct buf *out, const struct bill *bill, const struct cost *cost)
{
    AUTO(arena_release) struct arena arena = {0};
    if (bill->most.microdollars) {
        buf_add(out, STR(" and "));
        add_dollars(out, cost->microdollars);
    }
    buf_add_char(out, '.');
    if (bill->unpriced.count) {
        buf_add(out, STR(" No price is known for "));
        utf8_add_printable(out, strs_join(&arena, &bill->unpriced, STR(", ")));
        buf_add_char(out, '.');
    }
    buf_add_char(out, '\n');
}

void bill_tell_forecast(struct buf *out, const struct bill *bill)
{
    if (!bill->expected.calls) {
        buf_add(out, STR("No model will be called.\n"));
        return;
    }
    buf_printf(out,
               "This will make %" PRIu64 " call%s to models, for about %" PRIu64 " tokens. "
               "At the most: %" PRIu64 " paid calls, %" PRIu64 " tokens",
               bill->expected.calls, bill->expected.calls == 1 ? "" : "s", bill->expected.tokens,
               bill->most.calls, bill->most.tokens);
    add_money(out, bill, &bill->most);
}

void bill_tell_spent(struct buf *out, const struct bill *bill)
{
    buf_printf(out, "Spent %" PRIu64 " tokens", bill->spent.tokens);
    add_money(out, bill, &bill->spent);
}

static void put_cost(struct buf *out, const char *key, const struct cost *cost, bool with_calls)
{
    AUTO(buf_release) struct buf dollars = {0};
    buf_printf(&dollars, "%" PRIu64 ".%06" PRIu64, cost->microdollars / MILLION,
               cost->microdollars % MILLION);
    json_open_object(out, key);
    if (with_calls)
        json_put_int(out, "calls", (int64_t)cost->calls);
    json_put_int(out, "tokens", (int64_t)cost->tokens);
    json_put_raw(out, "dollars", buf_str(&dollars));
    json_close_object(out);
}

void bill_put_json(struct buf *out, const char *key, const struct bill *bill)
{
    json_open_object(out, key);
    put_cost(out, "expected", &bill->expected, true);
    put_cost(out, "most", &bill->most, true);
    put_cost(out, "spent", &bill->spent, false);
    json_put_strs(out, "unpriced", &bill->unpriced);
    json_close_object(out);
}
