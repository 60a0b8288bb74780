#include "engine/store/store.h"

#include "engine/store/sqlite_store.h"

struct store *store_open(struct event_base *loop, const struct store_choice *choice,
                         struct str folder, struct error *error)
{
    if (choice->kind == STORE_SQLITE)
        return sqlite_store_open(loop, folder, error);
    error_format(error, 0,
                 "this engine keeps sessions only in SQLite; set session_store to \"sqlite\"");
    return NULL;
}
