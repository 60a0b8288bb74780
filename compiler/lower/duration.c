#include "compiler/lower/duration.h"

#include <stdlib.h>

uint32_t duration_seconds(struct str text, uint32_t bare_unit)
{
    const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1},         {"m", 60},
                 {"h", 3600},   {"d", 24 * 3600}, {"", bare_unit}};
    double total = 0;
    while (text.len) {
        char *end = NULL;
        double number = strtod(text.ptr, &end);
        if (end == text.ptr)
            return 0;
        text = str_skip(text, (size_t)(end - text.ptr));
        size_t unit = 0;
        while (!str_consume(&text, str_from(units[unit].suffix)))
            unit++;
        total += number * units[unit].seconds;
    }
    if (total > 0)
        return total < 1 ? 1 : total < UINT32_MAX ? (uint32_t)total : UINT32_MAX;
    return 0;
}
