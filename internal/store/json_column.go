package store

import (
	"database/sql"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/model"
)

// These types are stored as JSON, or as nothing when they are empty.
type (
	textList   []string
	numberList []int64
	extras     model.Extras
)

func (l textList) encode() string { return encodeColumn([]string(l), len(l) == 0) }

func (l *textList) Scan(column any) error { return scanColumn(column, (*[]string)(l)) }

func (l numberList) encode() string { return encodeColumn([]int64(l), len(l) == 0) }

func (l *numberList) Scan(column any) error { return scanColumn(column, (*[]int64)(l)) }

func (e extras) encode() string {
	return encodeColumn(model.Extras(e), len(e.Mentions) == 0 && e.PinTime == 0 && e.Takedown == model.Takedown{})
}

func (e *extras) Scan(column any) error { return scanColumn(column, (*model.Extras)(e)) }

func encodeColumn[T any](value T, empty bool) string {
	if empty {
		return ""
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("store: text that was not checked: %v", err))
	}
	return string(encoded)
}

func scanColumn[T any](column any, into *T) error {
	var encoded sql.Null[[]byte]
	*into = *new(T)
	if err := encoded.Scan(column); err != nil || len(encoded.V) == 0 {
		return err
	}
	return json.Unmarshal(encoded.V, into)
}
