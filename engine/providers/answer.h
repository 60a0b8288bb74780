/* A model's answer, as it is pieced together from a stream. The zero value is ready for use. */
#ifndef OCL_PROVIDERS_ANSWER_H
#define OCL_PROVIDERS_ANSWER_H

#include "engine/providers/text_filter.h"
#include "engine/wire/protocol.h"

struct json_object;

enum { ANSWER_MAX_PARTS = 256, ANSWER_MAX_CALLS = 128 };

/* A part that is still arriving. Its members become those of struct part. */
struct answer_part {
    enum part_kind kind;
    int64_t index; /* the provider's own number for it */
    struct str id;
    struct str name;
    struct buf text; /* answer_add_text() fills it for PART_TEXT, once the part is complete */
    struct buf replay;
    bool has_begun; /* for the format's own use */
};

/* Why a model stopped. */
enum stop {
    STOP_NOT_YET,
    STOP_DONE,
    STOP_LENGTH,
    STOP_FILTER, /* or it refused */
    STOP_BROKEN, /* another try may do better */
};

/* A reason as a provider spells it. A list of them ends with one that has no name, and stands for
 * all others. */
struct stop_name {
    const char *name;
    enum stop stop;
};

struct answer {
    struct arena arena;
    VEC(struct answer_part *) parts;
    struct answer_part *open_text;
    struct text_filter filter; /* its text is all that may be shown so far */
    struct json_object *notes; /* for the format's own use */
    struct usage usage;
    enum stop stop;
    struct str stop_reason;
    bool closed;   /* nothing more will come */
    bool overfull; /* it has more parts than we take */
    bool declines; /* its text is a refusal */
    unsigned calls;
    bool has_begun_call;       /* though it may be among the parts only once it is whole */
    size_t other_bytes;        /* that the format keeps in notes */
    struct json_object *error; /* one that came inside the stream */
};

/* The newest part with this index, or NULL. */
struct answer_part *answer_find_part(const struct answer *answer, int64_t index);
/* The newest of this kind, or NULL. */
struct answer_part *answer_last_part(const struct answer *answer, enum part_kind kind);
/* Past the limits it sets overfull, and gives a part that is of no consequence. */
struct answer_part *answer_add_part(struct answer *answer, enum part_kind kind, int64_t index);
/* Copies its id and name, and its arguments, which are a string of JSON or an object. */
struct answer_part *answer_add_call(struct answer *answer, int64_t index, struct str id,
                                    struct str name, struct json_object *arguments);
void answer_add_arguments(struct answer_part *call, struct json_object *arguments);

/* To the newest text part; it adds one if there is none. */
void answer_add_text(struct answer *answer, struct str text);
/* The same for reasoning, which takes the name of the member that it came in. */
void answer_add_reasoning(struct answer *answer, const char *name, struct str text);

void answer_stop(struct answer *answer, struct str reason, const struct stop_name *names);
/* The stream has said that it is over. */
void answer_close(struct answer *answer);
void answer_set_error(struct answer *answer, struct json_object *error);

/* A number of tokens that a provider reports; 0 if it is absent or absurd. */
uint64_t answer_count(struct json_object *object, const char *key);

size_t answer_size(const struct answer *answer);

/* Call it once, when nothing more will be read. */
void answer_complete(struct answer *answer);

/* An assistant message, copied into the arena. An answer that was cut short has no calls. */
struct message answer_to_message(const struct answer *answer, struct arena *arena);
void answer_release(struct answer *answer);

#endif
