/* Writing Redis's commands, and reading its replies. */
#ifndef OCL_STATE_REDIS_WORDS_H
#define OCL_STATE_REDIS_WORDS_H

#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

#include <hiredis/hiredis.h>

/* The words of a command: WORDS(key, NUMBER(now), FLAG(done)). They last for their block. */
#define WORDS(...)                                                                                 \
    (&(struct strs){.items = (struct str[]){__VA_ARGS__},                                          \
                    .count = sizeof((struct str[]){__VA_ARGS__}) / sizeof(struct str)})
#define NUMBER(value) redis_number((char[NUMBER_BYTES]){0}, (int64_t)(value))
#define FLAG(value) ((value) ? STR("1") : STR(""))

enum { NUMBER_BYTES = 24 };
struct str redis_number(char digits[static NUMBER_BYTES], int64_t value);

/* A command as it travels: the number of its words, then each word. */
void redis_put_count(struct buf *command, size_t words);
void redis_put_word(struct buf *command, struct str word);
void redis_put_command(struct buf *command, const struct strs *words);

/* Empty unless the reply is a string. */
struct str redis_text(const redisReply *reply);
/* An integer, or a string of digits; otherwise 0. */
int64_t redis_int(const redisReply *reply);
/* An item of an array. One that is not there is nil. */
const redisReply *redis_item(const redisReply *reply, size_t index);
const redisReply *redis_copy(struct arena *arena, const redisReply *reply);

#endif
