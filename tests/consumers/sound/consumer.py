"""A sound CometD consumer on the standard library: `python3 consumer.py [PAUSE_SECONDS]`.

It pauses that long after a first failure, and twice as long after each further one, up to a minute.
"""
import http.client
import json
import os
import sys
import time
import urllib.parse
from pathlib import Path

SETTINGS = json.loads(Path(os.environ["ORGSIM_SETTINGS"]).read_text())
POSITION = Path(SETTINGS["stateDir"], "position")
PAUSE = float(sys.argv[1]) if len(sys.argv) > 1 else 0.1


def pause(failures):
    time.sleep(min(PAUSE * 2 ** min(failures, 10), 60))


def post(url, body, headers, timeout=30):
    parts = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=timeout)
    try:
        connection.request("POST", parts.path, body.encode(), headers)
        reply = connection.getresponse()
        text = reply.read().decode()
    finally:
        connection.close()
    if reply.status != 200:
        raise OSError(f"{reply.status}::{text[:200]}")
    return reply, text


def log_in():
    form = {"grant_type": "client_credentials", "client_id": SETTINGS["clientId"], "client_secret": SETTINGS["clientSecret"]}
    headers = {"content-type": "application/x-www-form-urlencoded"}
    return json.loads(post(SETTINGS["loginUrl"] + "/services/oauth2/token", urllib.parse.urlencode(form), headers)[1])


def call_target(body):
    post(SETTINGS["targetUrl"], body, {"content-type": "application/json"})


def hand_on(event, sink):
    for failures in range(sys.maxsize):
        try:
            return sink(json.dumps(event))
        except (OSError, http.client.HTTPException) as error:
            print("The sink failed:", error, flush=True)
            pause(failures)


def save(replay_id):
    POSITION.with_suffix(".new").write_text(str(replay_id))
    POSITION.with_suffix(".new").replace(POSITION)


def events(session):
    cookies, client = {}, {}

    def send(channel, **fields):
        headers = {"content-type": "application/json", "authorization": "Bearer " + session["access_token"], "cookie": "; ".join(cookies.values())}
        reply, text = post(session["instance_url"] + "/cometd/62.0", json.dumps([{"channel": channel, **client, **fields}]), headers, 120)
        for cookie in reply.headers.get_all("set-cookie", []):
            cookies[cookie.split("=")[0]] = cookie.split(";")[0]
        messages = json.loads(text, parse_float=str)
        for message in messages:
            if message.get("successful") is False or message["channel"] == "/meta/disconnect":
                raise OSError(json.dumps(message))
        return messages

    client["clientId"] = send("/meta/handshake", version="1.0", supportedConnectionTypes=["long-polling"])[0]["clientId"]
    channel = SETTINGS["channel"]
    try:
        send("/meta/subscribe", subscription=channel, ext={"replay": {channel: int(POSITION.read_text()) if POSITION.exists() else -2}})
        while True:
            yield from (message["data"] for message in send("/meta/connect", connectionType="long-polling") if "data" in message)
    finally:
        try:
            send("/meta/disconnect")
        except (OSError, ValueError, http.client.HTTPException):
            pass


def main(sink):
    session, failures = None, 0
    while True:
        try:
            session = session or log_in()
            for event in events(session):
                hand_on(event, sink)
                save(event["event"]["replayId"])
                failures = 0
        except (OSError, ValueError, http.client.HTTPException) as error:
            print("The subscription ended:", error, flush=True)
            if "401::" in str(error):
                session = None
            if "400::The replayId" in str(error):
                POSITION.unlink(missing_ok=True)
        pause(failures)
        failures += 1


if __name__ == "__main__":
    main(call_target)
