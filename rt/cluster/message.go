package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
)

// PackMessage returns a block that holds a value, in which bytes that may not be UTF-8 are Text.
func PackMessage[T any](h Header, message T) []byte {
	text, err := json.Marshal(message)
	if err != nil {
		panic(err) // messages are plain structs
	}
	return Pack(nil, h, text)
}

// UnpackMessage is the reverse of PackMessage.
func UnpackMessage[T any](block []byte) (message T, err error) {
	text, err := Unpack(nil, block)
	if err == nil {
		err = json.Unmarshal(text, &message)
	}
	return message, err
}

// ReadMessage reads and unpacks a message.
func ReadMessage[T any](from io.Reader) (message T, err error) {
	block, err := ReadBlock(nil, from)
	if err != nil {
		return message, fmt.Errorf("a task needs its description on standard input: %w", err)
	}
	return UnpackMessage[T](block)
}

// Text is a string that keeps all its bytes in a message.
type Text string

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(t)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(text []byte) error {
	bytes, err := base64.StdEncoding.AppendDecode(nil, text)
	*t = Text(bytes)
	return err
}
