#include "engine/keeper/docker_frames.h"

#include <unistd.h>

/* A header is the stream's number, three zeros, and the payload's length in big-endian order. */
static void take_header(struct docker_frames *frames, struct str *received)
{
    for (; received->len && frames->header_len < sizeof frames->header;
         *received = str_skip(*received, 1))
        frames->header[frames->header_len++] = (uint8_t)*received->ptr;
    if (frames->header_len < sizeof frames->header)
        return;
    for (size_t i = sizeof frames->header - sizeof frames->left; i < sizeof frames->header; i++)
        frames->left = frames->left << 8 | frames->header[i];
    frames->header_len = 0;
}

static void take_session(struct docker_frames *frames, struct str *output)
{
    struct str part;
    frames->knows_session = str_cut(*output, '\n', &part, output);
    part = str_first(part, sizeof frames->line - frames->line_len);
    memcpy(frames->line + frames->line_len, str_ptr(part), part.len);
    frames->line_len += part.len;
    uint64_t number = 0;
    if (frames->knows_session && frames->line_len < sizeof frames->line &&
        str_to_uint((struct str){frames->line, frames->line_len}, INT32_MAX, &number))
        frames->session = number;
}

struct docker_output docker_frames_take(struct docker_frames *frames, struct str *received)
{
    if (!frames->left)
        take_header(frames, received);
    struct docker_output output = {
        .stream = frames->header[0] <= STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO,
        .bytes = str_first(*received, frames->left),
    };
    *received = str_skip(*received, output.bytes.len);
    frames->left -= (uint32_t)output.bytes.len;
    if (output.stream == STDOUT_FILENO && !frames->knows_session)
        take_session(frames, &output.bytes);
    return output;
}
