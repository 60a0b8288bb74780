#include "engine/state/redis/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct str redis_number(char digits[static NUMBER_BYTES], int64_t value)
{
    return (struct str){digits, (size_t)snprintf(digits, NUMBER_BYTES, "%" PRId64, value)};
}

struct str redis_text(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_STRING ? (struct str){reply->str, reply->len} : STR("");
}

int64_t redis_int(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_INTEGER ? reply->integer
                                              : strtoll(redis_text(reply).ptr, NULL, 10);
}

const redisReply *redis_item(const redisReply *reply, size_t index)
{
    static const redisReply nil = {.type = REDIS_REPLY_NIL};
    return reply->type == REDIS_REPLY_ARRAY && index < reply->elements ? reply->element[index]
                                                                       : &nil;
}

/* NOLINTNEXTLINE(misc-no-recursion): hiredis reads replies only a few levels deep */
static redisReply *copy_reply(struct arena *arena, const redisReply *reply)
{
    redisReply *copy = ARENA_NEW(arena, redisReply);
    *copy = *reply;
    copy->str = ARENA_ARRAY(arena, char, reply->len + 1);
    memcpy(copy->str, reply->str ? reply->str : "", reply->len);
    copy->element = ARENA_ARRAY(arena, redisReply *, reply->elements);
    for (size_t i = 0; i < reply->elements; i++)
        copy->element[i] = copy_reply(arena, reply->element[i]);
    return copy;
}

const redisReply *redis_copy(struct arena *arena, const redisReply *reply)
{
    return copy_reply(arena, reply);
}

void redis_put_count(struct buf *command, size_t words)
{
    buf_printf(command, "*%zu\r\n", words);
}

void redis_put_word(struct buf *command, struct str word)
{
    buf_printf(command, "$%zu\r\n", word.len);
    buf_add(command, word);
    buf_add(command, STR("\r\n"));
}

void redis_put_command(struct buf *command, const struct strs *words)
{
    redis_put_count(command, words->count);
    VEC_EACH (word, words)
        redis_put_word(command, *word);
}
