/* The events of an account between their arrival and the disk. An event is held for as long as
 * something about it must be looked up or it cannot be stored, and holds back only the later events
 * of its own chat. */
#ifndef OCL_CHANNELS_EVENTS_FEED_H
#define OCL_CHANNELS_EVENTS_FEED_H

#include "engine/channels/events/dialer.h"

enum feed_reading {
    FEED_MESSAGE,
    FEED_NOTHING, /* the event holds no message for an agent */
    FEED_NOT_YET, /* it is read again at feed_wake(), and now and then */
};

/* Fills in a zeroed message, which may borrow from the event; for FEED_NOT_YET, at least its
 * reply_to.chat. */
typedef enum feed_reading feed_reader(struct account *account, struct json_object *event,
                                      struct arena *arena, struct inbound *message);

struct feed_receipt {
    account_stored *settled; /* called once, from the loop; unsafe if the account stops first */
    void *context;
    int64_t position; /* of the event in the service's stream, if it numbers them */
    /* The sender cannot wait, so is told "unsafe" at a setback. The event is held all the same. */
    bool impatient;
};

struct feed;

struct feed *feed_new(struct dialer *dialer, feed_reader *read);
/* The account must have stopped receiving. */
void feed_free(struct feed *feed);

/* Keeps a reference to the event. False if too many are held; then it must come again. */
MUST_USE bool feed_add(struct feed *feed, struct json_object *event, struct feed_receipt receipt);

/* Say that what an event waits for has come, or that it will take a while. */
void feed_wake(struct feed *feed);
void feed_setback(struct feed *feed);

/* Of the oldest event that is not safe yet; 0 if all are. */
int64_t feed_oldest_position(const struct feed *feed);

#endif
