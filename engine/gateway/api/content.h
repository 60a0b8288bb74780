/* The content of a client's message: text, pictures and files, as either of OpenAI's formats
 * spells them. No URL is ever fetched, as that would let a caller aim the gateway at any host. */
#ifndef OCL_GATEWAY_API_CONTENT_H
#define OCL_GATEWAY_API_CONTENT_H

#include "engine/wire/message.h"
#include "stdlib/base/json_reader.h"

/* What becomes of a part that cannot be read. An old one must not end a conversation for good. */
enum unreadable { UNREADABLE_FAILS, UNREADABLE_IS_NOTED };

/* Appends copies. The bytes decide what a file is, and a text file becomes text. */
MUST_USE bool content_read(struct json_object *content, enum unreadable unreadable,
                           struct arena *arena, struct parts *parts, struct error *error);

#endif
