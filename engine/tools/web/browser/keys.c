#include "engine/tools/web/browser/keys.h"

#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

enum { ALT = 1, CONTROL = 2, META = 4, SHIFT = 8 };

static const struct {
    struct str prefix;
    int bit;
} modifiers[] = {
    {STR_INIT("Alt+"), ALT},   {STR_INIT("Control+"), CONTROL}, {STR_INIT("Ctrl+"), CONTROL},
    {STR_INIT("Meta+"), META}, {STR_INIT("Shift+"), SHIFT},
};

struct key {
    const char *name;
    int code; /* Windows' virtual key, by which Chromium edits and scrolls */
    const char *text;
};

static const struct key named_keys[] = {
    {"Backspace", 8, ""},  {"Tab", 9, ""},        {"Enter", 13, "\r"},  {"Escape", 27, ""},
    {"Space", 32, " "},    {"PageUp", 33, ""},    {"PageDown", 34, ""}, {"End", 35, ""},
    {"Home", 36, ""},      {"ArrowLeft", 37, ""}, {"ArrowUp", 38, ""},  {"ArrowRight", 39, ""},
    {"ArrowDown", 40, ""}, {"Delete", 46, ""},
};

static int take_modifiers(struct str *chord)
{
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (str_eq_ascii_nocase(str_first(*chord, modifiers[i].prefix.len), modifiers[i].prefix)) {
            *chord = str_skip(*chord, modifiers[i].prefix.len);
            return modifiers[i].bit | take_modifiers(chord);
        }
    }
    return 0;
}

static bool find_key(struct str name, struct key *key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        *key = named_keys[i];
        if (str_eq_ascii_nocase(name, str_from(key->name)))
            return true;
    }
    if (!name.len || utf8_first_chars(name, 1).len != name.len)
        return false;
    unsigned char first = (unsigned char)name.ptr[0];
    *key = (struct key){name.ptr, isalnum(first) ? toupper(first) : 0, name.ptr};
    return true;
}

bool keys_put_event(struct buf *params, struct str chord, bool down)
{
    int held = take_modifiers(&chord);
    struct key key;
    if (!find_key(chord, &key))
        return false;
    json_put_str(params, "type", down ? STR("keyDown") : STR("keyUp"));
    json_put_int(params, "modifiers", held);
    json_put_str(params, "key", str_from(*key.text == ' ' ? key.text : key.name));
    json_put_int(params, "windowsVirtualKeyCode", key.code);
    if (down && !(held & ~SHIFT))
        json_put_str(params, "text", str_from(key.text));
    return true;
}
