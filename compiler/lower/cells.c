#include "compiler/lower/cells.h"

uint64_t cells_count(const struct match *match)
{
    return (uint64_t)size_max(match->places.count, 1) * size_max(match->roles.count, 1) *
           (match->team_name.len ? 2 : 1);
}

/* Takes one digit of a number whose base is the length of each list in turn. */
static struct str pick(const struct strs *list, uint64_t *number)
{
    if (!list->count)
        return STR("");
    struct str item = list->items[*number % list->count];
    *number /= list->count;
    return item;
}

bool cells_next(struct cells *cells)
{
    const struct match *match = cells->match;
    while (cells->done < cells_count(match)) {
        uint64_t number = cells->done++;
        struct cell cell = {.account = match->account, .guild = match->guild};
        cell.place = pick(&match->places, &number);
        cell.role = pick(&match->roles, &number);
        cell.team = number ? match->team_name : match->team;

        cells->shape = match->place;
        cells->shape |= cell.account.len ? SHAPE_ACCOUNT : 0U;
        cells->shape |= cell.guild.len ? SHAPE_GUILD : 0U;
        cells->shape |= number ? SHAPE_TEAM_NAME : cell.team.len ? SHAPE_TEAM : 0U;
        cells->shape |= match->roles.count ? SHAPE_ROLE : 0U;
        cells->key = cell_key(cells->shape, &cell, cells->room);
        if (cells->key.len)
            return true;
    }
    return false;
}
