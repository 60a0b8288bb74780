/* A headless Chromium in a sandbox without a network, and the DevTools protocol on its pipe: JSON
 * messages that each end in a NUL. */
#ifndef OCL_TOOLS_WEB_BROWSER_CHROMIUM_H
#define OCL_TOOLS_WEB_BROWSER_CHROMIUM_H

#include "engine/tools/host.h"
#include "stdlib/base/json_reader.h"

struct chromium;

/* Neither these nor a reply's callback may call chromium_stop(). */
struct chromium_handlers {
    /* session is empty for an event of the browser itself. */
    void (*on_event)(void *context, struct str session, struct str method,
                     struct json_object *params);
    /* It has stopped by itself, or could not start. */
    void (*on_end)(void *context, const char *cause);
};

/* result is NULL if the command failed, and then failure says why. */
typedef void chromium_replied(void *context, struct json_object *result, struct str failure);

struct chromium_command {
    struct str session; /* of a page; empty for the browser */
    const char *method;
    struct str params;         /* the members of an object, without its braces */
    chromium_replied *replied; /* optional */
    void *context;
};

struct chromium *chromium_new(struct tool_host *host, const struct chromium_handlers *handlers,
                              void *context);

/* It takes commands at once; a failure to start comes later, through on_end. */
void chromium_start(struct chromium *chromium);
bool chromium_running(const struct chromium *chromium);
/* No reply or event comes after this. It can be started again. */
void chromium_stop(struct chromium *chromium);

/* Returns the command's number, which is never 0. Does nothing more if it is not running. */
uint64_t chromium_send(struct chromium *chromium, const struct chromium_command *command);
/* Drops the reply, if it has yet to come. */
void chromium_forget(struct chromium *chromium, uint64_t number);

/* Sends a command whose only parameter is a string, and wants no reply. */
void chromium_tell(struct chromium *chromium, const char *method, const char *name,
                   struct str value);

#endif
