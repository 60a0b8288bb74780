/* What the endpoints of the control socket share. An answer is an object of lists of flat rows, or
 * of one message, so that one printer serves them all. */
#ifndef OCL_GATEWAY_CONTROL_ANSWER_H
#define OCL_GATEWAY_CONTROL_ANSWER_H

#include "engine/gateway/http/endpoint.h"

/* One of the subcommand's operands. */
struct str control_operand(const struct api_call *call, size_t index);
/* The first operand as a row's id. 0 stands for "all", and -1 for none. */
int64_t control_chosen_row(const struct api_call *call);

struct control_list {
    const char *name;
    /* Writes items of a JSON array, now or by the next runtime_sync(). */
    void (*put_items)(const struct api_call *call, struct buf *json);
    /* In place of that, for items that are read from storage. */
    bool (*read_items)(const struct api_call *call, struct buf *json, struct error *error);
};

void control_answer_lists(const struct api_call *call, const struct control_list *lists,
                          size_t count);

/* A change to what the gateway keeps. Whoever makes it sets the count, now or by the next
 * runtime_sync(); control_confirm() then reports it, once it is stored. */
struct control_change {
    const struct api_call *call;
    size_t count;
    const char *message; /* NULL to say how many will be tried again */
    const char *if_none; /* the error for a count of 0; NULL if that is none */
};

struct control_change *control_change_new(const struct api_call *call, const char *message,
                                          const char *if_none);
/* For a subcommand that tries what was set aside again. */
struct control_change *control_retry_new(const struct api_call *call);
void control_confirm(struct control_change *change);

#endif
