package main

import (
	"errors"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search/query"
)

const cursorKey = "cursor"

// index holds the posts, and the cursor of the events that it shows.
type index struct{ bleve.Index }

func openIndex(folder string) (*index, error) {
	opened, err := bleve.Open(folder)
	if errors.Is(err, bleve.ErrorIndexPathDoesNotExist) {
		mapping := bleve.NewIndexMapping()
		mapping.StoreDynamic = false
		mapping.DefaultMapping.AddFieldMappingsAt("author", bleve.NewKeywordFieldMapping())
		mapping.DefaultMapping.AddFieldMappingsAt("space", bleve.NewKeywordFieldMapping())
		opened, err = bleve.New(folder, mapping)
	}
	return &index{opened}, err
}

func (i *index) cursor() (string, error) {
	cursor, err := i.GetInternal([]byte(cursorKey))
	return string(cursor), err
}

func (i *index) setCursor(cursor string) error {
	return i.SetInternal([]byte(cursorKey), []byte(cursor))
}

func (i *index) put(id string, p post) error {
	return i.Index.Index(id, map[string]any{"author": p.AuthorID, "space": p.Space, "text": []string{p.Title, p.Description, p.Body}})
}

// search returns the ids of the best matches.
func (i *index) search(words string) ([]string, error) {
	match := bleve.NewMatchQuery(words)
	match.SetField("text")
	return i.find(match, 20)
}

// ids returns the posts whose field has a value, or with no field all posts.
func (i *index) ids(field, value string) (map[string]bool, error) {
	var match query.Query = bleve.NewMatchAllQuery()
	if field != "" {
		match = &query.TermQuery{FieldVal: field, Term: value}
	}
	count, err := i.DocCount()
	if err != nil {
		return nil, err
	}
	found, err := i.find(match, int(count))
	ids := map[string]bool{}
	for _, id := range found {
		ids[id] = true
	}
	return ids, err
}

func (i *index) find(match query.Query, limit int) ([]string, error) {
	result, err := i.Search(bleve.NewSearchRequestOptions(match, limit, 0, false))
	if err != nil {
		return nil, err
	}
	ids := []string{}
	for _, hit := range result.Hits {
		ids = append(ids, hit.ID)
	}
	return ids, nil
}
