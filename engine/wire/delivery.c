#include "engine/wire/delivery.h"

RECORD(destination, FIELD(destination, channel), FIELD(destination, account),
       FIELD(destination, chat), FIELD(destination, thread), FIELD(destination, reply_to));

static const char *const kind_names[] = {"post", "edit", "delete", "react", NULL};

struct str delivery_kind_name(enum delivery_kind kind)
{
    return str_from(kind_names[kind]);
}

enum delivery_kind delivery_kind_named(struct str name)
{
    int kind = record_enum_value(kind_names, name);
    return kind < 0 ? DELIVERY_POST : (enum delivery_kind)kind;
}

bool delivery_has_markdown(const struct delivery *delivery)
{
    return delivery->kind == DELIVERY_POST || delivery->kind == DELIVERY_EDIT;
}
