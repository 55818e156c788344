package feed

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// jsonItem is an entry of a JSON Feed: https://jsonfeed.org/version/1.1.
type jsonItem struct {
	ID          string                `json:"id"`
	URL         string                `json:"url"`
	ExternalURL string                `json:"external_url"`
	Title       string                `json:"title"`
	Summary     string                `json:"summary"`
	Text        string                `json:"content_text"`
	HTML        string                `json:"content_html"`
	Tags        [maxCategories]string `json:"tags"`
	Modified    string                `json:"date_modified"`
	Published   string                `json:"date_published"`
}

func (l *listReader) readJSON(text []byte) error {
	// JSON forbids control characters in a string, and templates leave line breaks there.
	text = bytes.Clone(text)
	for i, c := range text {
		text[i] = max(c, ' ')
	}
	d := json.NewDecoder(bytes.NewReader(text))
	_, err := d.Token()
	hasItems := false
	for err == nil && d.More() {
		var key json.Token
		key, err = d.Token()
		if key == "items" {
			hasItems = true
			err = l.readItems(d)
		} else if err == nil {
			err = l.readMember(d, key)
		}
	}
	if err == nil && !hasItems {
		return ErrNoList
	}
	return err
}

func (l *listReader) readMember(d *json.Decoder, key json.Token) error {
	var value string
	err := decodeLoosely(d, &value)
	switch key {
	case "title":
		l.Title = titleOf(value)
	case "language":
		l.Language = languageOf(value)
	}
	return err
}

func (l *listReader) readItems(d *json.Decoder) error {
	if opener, _ := d.Token(); opener != json.Delim('[') {
		return errors.New("its items are no list")
	}
	for d.More() {
		var item jsonItem
		if err := decodeLoosely(d, &item); err != nil {
			return err
		}
		err := l.add(&draft{
			link: cmp.Or(item.URL, item.ExternalURL), permalink: item.ID, title: item.Title, categories: item.Tags[:],
			summary: item.Summary, content: cmp.Or(item.Text, item.HTML), updated: item.Modified, published: item.Published,
		})
		if err != nil {
			return err
		}
	}
	if _, err := d.Token(); err != nil {
		return fmt.Errorf("it breaks off before its end: %w", err)
	}
	return nil
}

// decodeLoosely leaves empty what has the wrong type, as an id that is a number does.
func decodeLoosely[T any](d *json.Decoder, into *T) error {
	err := d.Decode(into)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err == nil || wrongType {
		return nil
	}
	return fmt.Errorf("it breaks off before its end: %w", err)
}
