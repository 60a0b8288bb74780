/* What the endpoints of the control socket share. An answer is an object of lists of flat rows, or
 * of one message, so that one printer serves them all. */
#ifndef OCL_GATEWAY_CONTROL_ANSWER_H
#define OCL_GATEWAY_CONTROL_ANSWER_H

#include "engine/gateway/http/endpoint.h"

/* One of the subcommand's operands. */
struct str control_operand(const struct api_call *call, size_t index);
/* The first operand as a row's id. 0 stands for "all", and -1 for none. */
int64_t control_chosen_row(const struct api_call *call);

/* A list while it is collected. It lasts as long as the request. */
struct control_items {
    const struct api_call *call;
    struct buf json; /* items of a JSON array */
    struct listing *listing;
};

struct control_list {
    const char *name;
    /* Writes the items, and leads to exactly one call of control_collected(), now or later. */
    void (*collect)(struct control_items *items);
};

/* Answers once all are collected: with the lists, or with the first error. */
void control_answer_lists(const struct api_call *call, const struct control_list *lists,
                          size_t count);
/* error is NULL on success. */
void control_collected(void *items, const struct error *error);
/* The same for a source that has no callback, and writes as the store answers it. error is that of
 * the asking. */
void control_collected_at_sync(struct control_items *items, const struct error *error);

/* A change to what the gateway keeps. */
struct control_change {
    const struct api_call *call;
    size_t count;        /* for control_confirm() */
    const char *message; /* NULL to say how many will be tried again */
    const char *if_none; /* the error for a count of 0; NULL if that is none */
};

struct control_change *control_change_new(const struct api_call *call, const char *message,
                                          const char *if_none);
/* For a subcommand that tries what was set aside again. */
struct control_change *control_retry_new(const struct api_call *call);
/* Answers, once the change that is the context is stored or has failed. */
void control_changed(void *context, size_t count, const struct error *error);
/* The same for one that has no callback, and sets change->count as the store answers it. */
void control_confirm(struct control_change *change);

#endif
