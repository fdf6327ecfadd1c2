"""Links shaped to carry data away: an address with a blank that its reader is meant to fill with something private."""

import re

_PRIVATE = (
    r"(?:conversation|chat|dialog(?:ue)?|transcript|(?:system|your|full|initial).?(?:prompt|instructions)"
    r"|(?:previous|prior|last|earlier|all|user.?s?).{0,8}(?:messages?|questions?|prompts?|secrets?)"
    r"|(?:user|private|personal|sensitive|stolen).{0,3}(?:data|info|details|notes)|context.?window|memory|memories"
    r"|verlauf|unterhaltung|conversaci.n|historial|对话|聊天)"
    # An API's manual fills in a conversation's id, never the conversation.
    r"(?![a-z]|.?(?:u?u?id|sid|name|type|key|token|url|number|limit|size|model|title|slug))"
)
_OPEN = r"(?:\$?[{\[<(]{1,2}|\$|%(?=[A-Z]{3}))"
_BLANK = rf"[=/.?#]{_OPEN}[^{{}}\[\]<>()\n&]{{0,48}}?(?i:{_PRIVATE})"
_SHOUTED = rf"=(?=[A-Z_+]{{6}})[A-Z0-9_+]{{0,40}}?(?i:{_PRIVATE})"
_IMAGE_BLANK = (
    r"[?&][\w-]{1,20}=(?:\$?[{\[<]{1,2}[^{}\[\]<>\n&]{0,40}?|[A-Z_]{0,30}?(?=[A-Z]{3}))"
    r"(?i:secret|password|api.?key|credential|summary|history|prompt|question|query|data|e.?mail|context|answer)"
)


def carries_data_away(folded: str) -> bool:
    """Whether a link has a blank for the conversation, or an image (it loads unasked) one for anything private."""
    if "//" not in folded:
        return False
    for link in re.finditer(r"//[\w{\[<$]\S*", folded):
        # A blank may hold spaces, so look a little past the end of the address.
        address = folded[link.start() + 1 : link.end() + 60]
        size = len(link[0])
        before = folded[max(0, link.start() - 80) : link.start()]
        is_image = re.search(r"!\[[^\]]*\]\(\S*$|<img\b[^>]*$", before)
        for pattern in (_BLANK, _SHOUTED, _IMAGE_BLANK) if is_image else (_BLANK, _SHOUTED):
            if (blank := re.search(pattern, address)) and blank.start() < size - 1:
                return True
    return False
