#include "stdlib/artifact/reset.h"

#include <time.h>

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS };

const char *const chat_type_names[] = {"direct", "group", "thread", NULL};

RECORD(reset_rule, FIELD(reset_rule, channel), FIELD_ENUM(reset_rule, type, chat_type_names),
       FIELD(reset_rule, daily), FIELD(reset_rule, at_hour), FIELD(reset_rule, idle_minutes));

static int64_t hour_on(struct tm day, int days_back, uint32_t hour)
{
    struct tm moment = {.tm_year = day.tm_year,
                        .tm_mon = day.tm_mon,
                        .tm_mday = day.tm_mday - days_back,
                        .tm_hour = (int)hour,
                        .tm_isdst = -1};
    return (int64_t)mktime(&moment) * SECOND_MS;
}

static int64_t last_daily_reset(uint32_t hour, int64_t now_ms)
{
    struct tm today;
    localtime_r(&(time_t){now_ms / SECOND_MS}, &today);
    int64_t reset = hour_on(today, 0, hour);
    return reset <= now_ms ? reset : hour_on(today, 1, hour);
}

static uint64_t cutoff_of(const struct reset_rule *rule, int64_t now_ms)
{
    int64_t daily = rule->daily ? last_daily_reset(rule->at_hour, now_ms) : 0;
    int64_t idle = rule->idle_minutes ? now_ms - (int64_t)rule->idle_minutes * MINUTE_MS : 0;
    return (uint64_t)(idle > daily ? idle : daily);
}

uint64_t reset_cutoff_ms(const struct reset_rules *rules, struct str channel, enum chat_type type,
                         int64_t now_ms)
{
    VEC_EACH (rule, rules) {
        if (rule->channel.len ? str_eq(rule->channel, channel) : rule->type == type)
            return cutoff_of(rule, now_ms);
    }
    return 0;
}
