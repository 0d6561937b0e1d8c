"""Each vendor's wire contract."""

import html
import re
from typing import ClassVar

from aiohttp import web

from tests.standins.server import KEY, Refusal, StandIn

PLAIN = ["en", "pt", "fr", "de", "he", "ru", "ar", "fi", "zh", "hu", "es"]


def codes(**changed):
    """From the vendor's code to the plain one."""
    return {changed.get(code, code): code for code in PLAIN}


class Google(StandIn):
    name = "google"
    languages = codes(zh="zh-CN", he="iw")

    def routes(self):
        return [web.post("/language/translate/v2", self.handle), web.get("/language/translate/v2/languages", self.list)]

    def error(self, status, message, reason="invalid"):
        return Refusal(status, {"error": {"code": status, "message": message, "errors": [{"reason": reason}]}})

    def throttled(self):
        return self.error(403, "User Rate Limit Exceeded", "userRateLimitExceeded")

    def out_of_quota(self):
        return self.error(403, "Daily Limit Exceeded", "dailyLimitExceeded")

    def bad_request(self):
        return self.error(400, "Invalid Value")

    def check_key(self, request):
        if (key := request.headers.get("x-goog-api-key")) != KEY:
            raise self.error(400, f"API key not valid: {key}", "badRequest")

    async def list(self, request):
        self.check_key(request)
        return web.json_response({"data": {"languages": [{"language": code} for code in self.languages]}})

    async def parse(self, request):
        self.check_key(request)
        body, known = await request.json(), self.languages | {"he": "he", "zh": "zh"}
        self.require(len(await request.read()) <= 100_000, "too large", self.bad_request())
        self.require(0 < len(body["q"]) <= 128, "too many texts", self.error(400, "Too many text segments"))
        self.require(body["source"] in known and body["target"] in known, "a bad code", self.bad_request())
        self.as_html, self.last_body = body.get("format") != "text", body
        return body["q"], known[body["source"]], known[body["target"]]

    def answer(self, results):
        texts = map(html.escape, results) if self.as_html else results
        return {"data": {"translations": [{"translatedText": text} for text in texts]}}


class Microsoft(StandIn):
    name = "microsoft"
    languages = codes(zh="zh-Hans")

    def routes(self):
        return [web.post("/translate", self.handle), web.get("/languages", self.list), web.post("/detect", self.detect)]

    def error(self, code):
        return Refusal(code // 1000, {"error": {"code": code, "message": "The request failed."}})

    def throttled(self):
        return self.error(429001)

    def spent(self):
        return self.error(403001)

    def bad_request(self):
        return self.error(400005)

    def characters(self, text):
        return sum(2 if ord(character) > 0xFFFF else 1 for character in text)

    async def list(self, request):
        return web.json_response({"translation": {code: {"name": code} for code in self.languages}})

    async def detect(self, request):
        if request.headers.get("Ocp-Apim-Subscription-Key") != KEY:
            raise self.error(401000)
        return web.json_response([{"language": "en"}])

    async def parse(self, request):
        await self.detect(request)
        query = request.query
        self.require(request.content_type == "application/json", "the content type", self.error(415000))
        self.require(query.get("api-version") == "3.0", "the version", self.error(400021))
        self.require({query["from"], query["to"]} <= set(self.languages), "a bad code", self.error(400036))
        texts = [item["Text"] for item in await request.json()]
        self.require(0 < len(texts) <= 1000, "too many texts", self.error(400072))
        self.require(sum(map(self.characters, texts)) <= 50_000, "too large", self.error(400077))
        return texts, self.languages[query["from"]], self.languages[query["to"]]

    def answer(self, results):
        return [{"translations": [{"text": text, "to": "xx"}]} for text in results]


class Yandex(StandIn):
    name = "yandex"

    def routes(self):
        return [web.post("/translate/v2/translate", self.handle), web.post("/translate/v2/languages", self.list)]

    def throttled(self):
        return Refusal(429, {"code": 8, "message": "limit on requests was exceeded. Limit: 20, Interval: 1s"})

    def out_of_quota(self):
        return Refusal(429, {"code": 8, "message": "limit on units was exceeded. Limit: 1000000, Interval: 1h0m0s"})

    def bad_request(self):
        return Refusal(400, {"code": 3, "message": "invalid argument"})

    async def body(self, request):
        if (given := request.headers.get("Authorization")) != f"Api-Key {KEY}":
            raise Refusal(401, {"code": 16, "message": f"Unknown api key '{given}'"})
        body = await request.json()
        self.require("folderId" not in body, "a folder with a service account", self.bad_request())
        return body

    async def list(self, request):
        await self.body(request)
        return web.json_response({"languages": [{"code": code, "name": code} for code in PLAIN]})

    async def parse(self, request):
        body = await self.body(request)
        pair = body["sourceLanguageCode"], body["targetLanguageCode"]
        self.require(body["texts"] and sum(map(len, body["texts"])) <= 10_000, "too large", self.bad_request())
        self.require(set(pair) <= set(PLAIN), "a bad code", self.bad_request())
        return body["texts"], *pair

    def answer(self, results):
        return {"translations": [{"text": text} if text else {} for text in results]}


class DeepL(StandIn):
    name = "deepl"
    languages, lists_languages = PLAIN, True

    def routes(self):
        return [web.post("/v2/translate", self.handle), web.get("/v3/languages", self.list)]

    def throttled(self):
        return Refusal(529)

    def spent(self):
        return Refusal(456, {"message": "Quota exceeded"})

    def bad_request(self):
        return Refusal(400, {"message": "Bad request"})

    def check_key(self, request):
        if request.headers.get("Authorization") != f"DeepL-Auth-Key {KEY}":
            raise Refusal(403)

    async def list(self, request):
        self.check_key(request)
        if not self.lists_languages:
            raise Refusal(403, {"message": "Forbidden"})
        bases = [
            {"lang": code, "usable_as_source": True, "usable_as_target": code not in ("en", "pt")}
            for code in self.languages
        ]
        variants = ["en-US", "en-GB", "pt-BR", "pt-PT", "zh-Hans"]
        return web.json_response(
            bases + [{"lang": code, "usable_as_source": False, "usable_as_target": True} for code in variants]
        )

    async def parse(self, request):
        self.check_key(request)
        body = await request.json()
        source, target = body["source_lang"].lower(), body["target_lang"].lower()
        targets = {*self.languages, "en-us", "en-gb", "pt-br", "pt-pt", "zh-hans"} - {"en", "pt"}
        unsupported = Refusal(400, {"message": "Value for 'target_lang' not supported."})
        self.require(source in self.languages and target in targets, "a bad code", unsupported)
        self.require(len(await request.read()) <= 128 * 1024 and len(body["text"]) <= 50, "too large", Refusal(413))
        self.require("auth_key" not in body, "a key in the body", Refusal(403))
        return body["text"], source, target[:2]

    def answer(self, results):
        return {"translations": [{"detected_source_language": "EN", "text": text} for text in results]}


class LibreTranslate(StandIn):
    name = "libretranslate"
    languages = codes(zh="zh-Hans")
    longest = 500

    def routes(self):
        return [
            web.post("/translate", self.handle),
            web.get("/languages", self.list),
            web.get("/frontend/settings", self.settings),
        ]

    def throttled(self):
        return Refusal(429, {"error": "Slowdown: 80 per 1 minute"})

    def bad_request(self):
        return Refusal(400, {"error": "Invalid request"})

    async def list(self, request):
        return web.json_response([{"code": code, "targets": [*self.languages]} for code in self.languages])

    async def settings(self, request):
        return web.json_response({"charLimit": self.longest})

    async def parse(self, request):
        body = await request.json()
        if body.get("api_key") != KEY:
            raise Refusal(403, {"error": "Invalid API key"})
        self.require(all(len(text) <= self.longest for text in body["q"]), "too large", self.bad_request())
        self.require({body["source"], body["target"]} <= set(self.languages), "a bad code", self.bad_request())
        return body["q"], self.languages[body["source"]], self.languages[body["target"]]

    def answer(self, results):
        return {"translatedText": results}


class Apertium(StandIn):
    name = "apertium"
    languages = codes(
        en="eng", pt="por", fr="fra", de="deu", he="heb", ru="rus", ar="ara", fi="fin", zh="zho", hu="hun"
    )

    def routes(self):
        return [web.post("/translate", self.handle), web.get("/listPairs", self.list)]

    def throttled(self):
        return Refusal(503, {"status": "error", "code": 503, "explanation": "pipeline stuck"})

    def bad_request(self):
        return Refusal(400, {"status": "error", "code": 400, "explanation": "Missing argument q"})

    async def list(self, request):
        pairs = [pair for code in self.languages if code != "eng" for pair in (("eng", code), (code, "eng"))]
        return web.json_response({"responseData": [{"sourceLanguage": a, "targetLanguage": b} for a, b in pairs]})

    async def parse(self, request):
        form = await request.post()
        self.require(form.get("format") == "txt" and len(form["q"]) < 4000, "HTML or too large", self.bad_request())
        return [form["q"]], *(self.languages[code] for code in form["langpair"].split("|"))

    def answer(self, results):
        return {"responseData": {"translatedText": results[0]} if results else None, "responseStatus": 200}


class Chat(StandIn):
    name = "openai"
    names = codes(en="English", pt="Portuguese", fr="French", de="German", he="Hebrew", zh="Chinese")
    choice, lists_models = None, True
    usage: ClassVar = {"prompt_tokens": 60, "completion_tokens": 10}

    def __init__(self, latency=0.0):
        super().__init__(latency)
        self._numbers, self.briefs, translate = {}, [], self.translate
        self.translate = lambda text, source, target: (
            "\n".join(f'{index + 1}. "{text}, wording {index + 1}"' for index in self._numbers[text])
            if target == "direct"
            else translate(text, source, target)
        )

    def routes(self):
        return [web.post("/v1/chat/completions", self.handle), web.get("/v1/models", self.list)]

    def error(self, status, kind):
        return Refusal(status, {"error": {"message": kind, "type": kind, "code": None}})

    def throttled(self):
        return self.error(429, "requests")

    def spent(self):
        return self.error(429, "insufficient_quota")

    def bad_request(self):
        return self.error(400, "context_length_exceeded")

    def check_key(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            raise self.error(401, "invalid_api_key")

    async def list(self, request):
        self.check_key(request)
        if not self.lists_models:
            raise self.error(401, "authentication_error")
        return web.json_response({"data": [{"id": "chat"}]})

    async def parse(self, request):
        self.check_key(request)
        self.last_body = body = await request.json()
        self.require(body["model"] == "chat" and "max_tokens" in body, "no model or cap", self.bad_request())
        system, user, *earlier = body["messages"]
        if wanted := re.match(r"Write (\d+) different paraphrases", system["content"]):
            self._numbers[user["content"]] = range(earlier[0]["content"].count("\n") if earlier else 0, int(wanted[1]))
            return [user["content"]], "en", "direct"
        if "different messages" in user["content"]:
            example, wanted = re.match('1. "(.*)"', earlier[0]["content"])[1], re.search(r"\d+", earlier[1]["content"])
            self._numbers[example] = range(int(wanted[0]))
            self.briefs.append((user["content"], example))
            return [example], "en", "direct"
        pair = re.search(r"from (\w+) into (\w+)", system["content"]).groups()
        return [user["content"]], *map(self.names.get, pair)

    def answer(self, results):
        choices = [self.choice or {"message": {"content": text}, "finish_reason": "stop"} for text in results]
        return {"choices": choices, "usage": self.usage}


VENDORS = {vendor.name: vendor for vendor in (Google, Microsoft, Yandex, DeepL, LibreTranslate, Apertium, Chat)}
