// A sound CometD consumer on the standard library. It is built without cgo, and so linked statically.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

type session struct {
	Token    string `json:"access_token"`
	Instance string `json:"instance_url"`
}

type message struct {
	Channel    string
	ClientID   string
	Successful *bool
	Data       json.RawMessage
}

type fields = map[string]any

var position = os.Getenv("ORGSIM_STATE_DIR") + "/position"

func pause(failures int) {
	if failures > 9 {
		failures = 9
	}
	time.Sleep(100 * time.Millisecond << failures)
}

func post(client *http.Client, address, kind, token string, body []byte) ([]byte, error) {
	request, _ := http.NewRequest("POST", address, bytes.NewReader(body))
	request.Header.Set("Content-Type", kind)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if reply.StatusCode != 200 {
		return nil, fmt.Errorf("%d::%.200s", reply.StatusCode, text)
	}
	return text, err
}

func logIn(current *session) error {
	form := url.Values{
		"grant_type":    {"client_credentials"},
		"client_id":     {os.Getenv("ORGSIM_CLIENT_ID")},
		"client_secret": {os.Getenv("ORGSIM_CLIENT_SECRET")},
	}
	text, err := post(&http.Client{Timeout: 30 * time.Second}, os.Getenv("ORGSIM_LOGIN_URL")+"/services/oauth2/token",
		"application/x-www-form-urlencoded", "", []byte(form.Encode()))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, current)
}

func handOn(data []byte) {
	for failures := 0; ; failures++ {
		_, err := post(&http.Client{Timeout: 30 * time.Second}, os.Getenv("ORGSIM_TARGET_URL"), "application/json", "", data)
		if err == nil {
			break
		}
		pause(failures)
	}
	var handed struct{ Event struct{ ReplayID int64 } }
	json.Unmarshal(data, &handed)
	os.WriteFile(position+".new", []byte(strconv.FormatInt(handed.Event.ReplayID, 10)), 0o600)
	os.Rename(position+".new", position)
}

func consume(current *session, failures *int) error {
	if current.Token == "" {
		if err := logIn(current); err != nil {
			return err
		}
	}
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar, Timeout: 2 * time.Minute}
	send := func(outgoing fields) (messages []message, err error) {
		body, _ := json.Marshal([]fields{outgoing})
		text, err := post(client, current.Instance+"/cometd/62.0", "application/json", current.Token, body)
		if err == nil {
			err = json.Unmarshal(text, &messages)
		}
		for _, each := range messages {
			if (each.Successful != nil && !*each.Successful) || each.Channel == "/meta/disconnect" {
				return nil, errors.New(string(text))
			}
		}
		return messages, err
	}

	messages, err := send(fields{"channel": "/meta/handshake", "version": "1.0", "supportedConnectionTypes": []string{"long-polling"}})
	if err != nil {
		return err
	}
	id, channel, from := messages[0].ClientID, os.Getenv("ORGSIM_CHANNEL"), int64(-2)
	defer send(fields{"channel": "/meta/disconnect", "clientId": id})
	if saved, err := os.ReadFile(position); err == nil {
		from, _ = strconv.ParseInt(string(saved), 10, 64)
	}
	_, err = send(fields{"channel": "/meta/subscribe", "clientId": id, "subscription": channel, "ext": fields{"replay": fields{channel: from}}})
	for err == nil {
		messages, err = send(fields{"channel": "/meta/connect", "clientId": id, "connectionType": "long-polling"})
		for _, each := range messages {
			if each.Data != nil {
				handOn(each.Data)
				*failures = 0
			}
		}
	}
	return err
}

func main() {
	var current session
	for failures := 0; ; failures++ {
		reason := consume(&current, &failures).Error()
		fmt.Println("The subscription ended:", reason)
		if strings.Contains(reason, "401::") {
			current = session{}
		}
		if strings.Contains(reason, "400::The replayId") {
			os.Remove(position)
		}
		pause(failures)
	}
}
