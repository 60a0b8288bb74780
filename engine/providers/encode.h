/* What the formats share in writing a request. */
#ifndef OCL_PROVIDERS_ENCODE_H
#define OCL_PROVIDERS_ENCODE_H

#include "engine/providers/provider.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#define CACHE_MARK "\"cache_control\":{\"type\":\"ephemeral\"}"
/* In place of an empty text, which some servers refuse. */
#define NO_TEXT "[no text]"
/* Gemini takes it as the signature of a call that it did not make. */
#define FOREIGN_SIGNATURE "skip_thought_signature_validator"

/* All that a message says in words: with its stamp, speaker and note, and a line in place of each
 * picture or file that is not sent. Never empty. The second writes the inside of the string. */
void encode_text(struct buf *out, const char *key, const struct model *model,
                 const struct message *message);
void encode_add_text(struct buf *out, const struct model *model, const struct message *message);
bool encode_has_words(const struct message *message);

/* Whether this is a picture or a file that the model is sent, and whether the message has one. */
bool encode_shows(const struct model *model, const struct part *part);
bool encode_shows_any(const struct model *model, const struct message *message);
void encode_data_url(struct buf *out, const char *key, const struct part *part);

/* For a format whose results hold only text. If this is the last result of its step, gives the
 * pictures and files of all of them as a user's message. False if there are none. */
bool encode_result_media(const struct model *model, const struct turn_view *turn,
                         const struct message *result, struct arena *arena, struct message *shown);

/* Whether this model wrote the message in this format, and so may be given its replay data. */
bool encode_is_own(const struct model *model, const struct message *message);

/* A call's id, in a form that this model takes even if another model made it up. */
void encode_call_id(struct buf *out, const char *key, const struct model *model,
                    const struct message *message, struct str id);
/* A call's arguments, or an empty object if they are none: as JSON, or as a string that holds it.
 * What the model wrote is not sent, since servers refuse slips that we read, such as a line break
 * inside a string. */
void encode_arguments(struct buf *out, const char *key, const struct part *call);
void encode_quoted_arguments(struct buf *out, const char *key, const struct part *call);
/* The name of the tool that gave this result. */
struct str encode_result_name(const struct turn_view *turn, const struct message *result);

/* For a format whose roles must alternate: whether this message starts or ends a run of them from
 * one side, which becomes one entry. */
bool encode_starts_side(const struct turn_view *turn, const struct message *message);
bool encode_ends_side(const struct turn_view *turn, const struct message *message);

/* The members "model" and "stream". */
void encode_model(struct buf *out, const struct model *model);
/* A tool's name, description and schema, as members. */
void encode_tool(struct buf *out, const struct model *model, const struct tool_spec *tool,
                 const char *schema_key);
/* The member "tools", as chat completions have it. */
void encode_function_tools(struct buf *out, const struct model_request *request);
/* The system prompt, as a string. */
void encode_system(struct buf *out, const char *key, const struct model_request *request);

#endif
