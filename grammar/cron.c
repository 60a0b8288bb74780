#include "grammar/cron.h"

#include "grammar/cron_parser.gen.h"

enum { SHORT_NAME_LENGTH = 3, SUNDAY = 0, SUNDAY_AGAIN = 7 };

enum position_in_schedule { SECOND, MINUTE, HOUR, DAY, MONTH, WEEKDAY, FIELD_COUNT };

static const char *const month_names[] = {"january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL};
static const char *const weekday_names[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                            "thursday", "friday", "saturday", NULL};

static const struct unit {
    const char *name;
    uint64_t least;
    uint64_t most;
    const char *const *names; /* of the values from the least on */
    const char *names_hint;
} units[FIELD_COUNT] = {
    [SECOND] = {"second", 0, 59, NULL, ""},
    [MINUTE] = {"minute", 0, 59, NULL, ""},
    [HOUR] = {"hour", 0, 23, NULL, ""},
    [DAY] = {"day of the month", 1, 31, NULL, ""},
    [MONTH] = {"month", 1, 12, month_names, ", or JAN to DEC"},
    [WEEKDAY] = {"day of the week", SUNDAY, SUNDAY_AGAIN, weekday_names, ", or SUN to SAT"},
};

static const struct {
    const char *name;
    const char *meaning;
} macros[] = {
    {"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},   {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
};

void cron_add_term(struct cron_reader *reader, struct cron_term term, struct span whole)
{
    term.whole = whole;
    term.field = reader->field_count;
    *VEC_PUSH(reader->arena, &reader->terms) = term;
}

bool cron_fail(struct cron_reader *reader, struct span span, const char *message, const char *hint)
{
    *reader->mistake = (struct cron_mistake){span.begin, span.end, message, hint};
    return false;
}

static struct str text_at(const struct cron_reader *reader, struct span span)
{
    return str_skip(str_first(reader->text, span.end), span.begin);
}

static bool read_value(struct cron_reader *reader, const struct unit *unit, struct span span,
                       uint64_t *value)
{
    struct str text = text_at(reader, span);
    if (str_to_uint(text, unit->most, value) && *value >= unit->least)
        return true;
    for (size_t i = 0; unit->names && unit->names[i] && text.len >= SHORT_NAME_LENGTH; i++) {
        *value = unit->least + i;
        if (str_eq_ascii_nocase(text, str_first(str_from(unit->names[i]), text.len)))
            return true;
    }
    bool is_quartz = str_contains(text, STR("#")) || str_ends_with(text, STR("L")) ||
                     str_ends_with(text, STR("W"));
    struct str message =
        arena_printf(reader->arena, "the %s must be from %u to %u%s", unit->name,
                     (unsigned)unit->least, (unsigned)unit->most, unit->names_hint);
    return cron_fail(reader, span, message.ptr, is_quartz ? "L, W and # are not supported" : NULL);
}

static bool read_step(struct cron_reader *reader, const struct unit *unit, struct span span,
                      uint64_t *step)
{
    uint64_t most = unit->most - unit->least + 1;
    if (str_to_uint(text_at(reader, span), most, step) && *step > 0)
        return true;
    struct str message = arena_printf(reader->arena, "a step for the %s must be from 1 to %u",
                                      unit->name, (unsigned)most);
    return cron_fail(reader, span, message.ptr, "a step counts within its own field");
}

static bool add_values(struct cron_reader *reader, const struct unit *unit,
                       const struct cron_term *term, uint64_t *set)
{
    uint64_t first = unit->least;
    uint64_t last = unit->most;
    uint64_t step = 1;
    if ((term->first.end && !read_value(reader, unit, term->first, &first)) ||
        (term->last.end && !read_value(reader, unit, term->last, &last)) ||
        (term->step.end && !read_step(reader, unit, term->step, &step)))
        return false;
    if (term->first.end && !term->last.end && !term->step.end)
        last = first;
    if (unit == &units[WEEKDAY] && last == SUNDAY && first > last)
        last = SUNDAY_AGAIN;
    if (first > last)
        return cron_fail(reader, term->whole, "this range runs backwards",
                         "write one that wraps around as two, such as 22-23,0-6");
    for (uint64_t value = first; value <= last; value += step)
        *set |= UINT64_C(1) << value;
    return true;
}

static bool read_fields(struct cron_reader *reader, struct schedule *schedule)
{
    if (reader->field_count != FIELD_COUNT && reader->field_count != FIELD_COUNT - 1) {
        struct str message = arena_printf(
            reader->arena, "a schedule has five or six fields, not %u", reader->field_count);
        return cron_fail(reader, (struct span){.end = (uint32_t)reader->text.len}, message.ptr,
                         "they are: [second] minute hour day-of-month month day-of-week");
    }
    uint32_t omitted = FIELD_COUNT - reader->field_count;
    uint64_t sets[FIELD_COUNT] = {[SECOND] = omitted ? 1 : 0};
    bool is_open[FIELD_COUNT] = {0};
    VEC_EACH (term, &reader->terms) {
        uint32_t field = term->field + omitted;
        if (!add_values(reader, &units[field], term, &sets[field]))
            return false;
        is_open[field] |= !term->first.end && !term->step.end;
    }
    *schedule = (struct schedule){
        .seconds = sets[SECOND],
        .minutes = sets[MINUTE],
        .hours = sets[HOUR],
        .days = sets[DAY],
        .months = sets[MONTH],
        .weekdays = (sets[WEEKDAY] | sets[WEEKDAY] >> SUNDAY_AGAIN) & ((1U << SUNDAY_AGAIN) - 1),
        .either_day = !is_open[DAY] && !is_open[WEEKDAY],
    };
    return true;
}

static bool read_syntax(struct cron_reader *reader)
{
    cron_scanner_open(reader);
    bool parsed = cron_yyparse(reader) == 0;
    cron_scanner_close(reader);
    return parsed;
}

static bool expand_macro(struct cron_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        if (str_eq_ascii_nocase(text_at(reader, reader->macro), str_from(macros[i].name))) {
            reader->text = str_from(macros[i].meaning);
            reader->offset = 0;
            return read_syntax(reader);
        }
    }
    return cron_fail(reader, reader->macro, "there is no schedule of this name",
                     "there are @hourly, @daily, @weekly, @monthly and @yearly");
}

bool cron_parse(struct str text, struct arena *arena, struct schedule *schedule,
                struct cron_mistake *mistake)
{
    struct cron_reader reader = {.text = text, .arena = arena, .mistake = mistake};
    if (text.len > CRON_MAX_BYTES)
        return cron_fail(&reader, (struct span){.end = (uint32_t)text.len},
                         arena_printf(arena, "a schedule has at most %d bytes", CRON_MAX_BYTES).ptr,
                         NULL);
    return read_syntax(&reader) && (!reader.macro.end || expand_macro(&reader)) &&
           read_fields(&reader, schedule);
}
