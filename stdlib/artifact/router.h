/* The one router, for occ and the engine alike. A lookup is a bounded number of hash probes and
 * allocates nothing. */
#ifndef OCL_ARTIFACT_ROUTER_H
#define OCL_ARTIFACT_ROUTER_H

#include "stdlib/artifact/artifact.h"

struct json_object;

enum peer_kind { PEER_NONE, PEER_DIRECT, PEER_GROUP, PEER_CHANNEL };

struct peer {
    enum peer_kind kind;
    struct str id;
    struct str name;
};

/* The facts of a message, as its channel gave them; the router normalises. */
struct route_input {
    struct str channel;
    struct str account;
    struct peer peer;
    struct peer parent; /* of a thread */
    struct str guild_id;
    struct str team_id;
    struct str team_name;
    struct strs roles;
};

enum {
    ROUTE_FIELD_MAX = 512, /* bytes in one field of an input */
    ROUTE_ROLES_MAX = 256,
    ROUTE_KEY_MAX = 4096,
};

#define NO_ROW UINT32_MAX

struct route {
    uint32_t row;           /* the winner in the decision table, or NO_ROW */
    uint32_t agent;         /* NO_AGENT if the message has no owner */
    const char *matched_by; /* static text, such as "binding.peer" or "default" */
    struct str binding;     /* where the winner stands, such as "bindings[2]"; empty if none won */
    uint32_t line;          /* of that binding in its file, or 0 */
    bool trusted;           /* the binding says so */
    size_t session_key_len;
    char session_key[ROUTE_KEY_MAX]; /* NUL-terminated; empty with no owner */
};

/* PEER_NONE unless the name is "direct", "dm", "group" or "channel", in any case. */
enum peer_kind route_peer_kind(struct str name);

/* Whether the input is within the limits above; if not, the error names the field. */
MUST_USE bool route_input_check(const struct route_input *input, struct error *error);

/* Reads and checks the JSON form. Borrows from the object; the list of roles is in the arena. */
MUST_USE bool route_input_from_json(struct json_object *object, struct arena *arena,
                                    struct route_input *input, struct error *error);

/* The input must have passed route_input_check(). */
void route_find(const struct artifact *artifact, const struct route_input *input,
                struct route *route);

/* Ids as the router compares them, NUL-terminated. */
struct str route_agent_id(struct arena *arena, struct str raw);
struct str route_account_id(struct arena *arena, struct str raw);

#endif
