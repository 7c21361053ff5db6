package publish

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// thread is the comments of one pull request.
type thread struct {
	token string
	// self is the name of the token's user.
	self string
	// list is the address that lists and takes comments. A comment's ID follows edit.
	list, edit string
	editMethod string
}

// comment is a GitHub issue comment or a GitLab note.
type comment struct {
	ID   int64
	Body string
	User struct{ Login string }
	// Author is GitLab's User.
	Author struct{ Username string }
}

// marker starts our comment, and does not show.
func marker(id string) string { return "<!-- sqlimpact report:" + url.QueryEscape(id) + " -->" }

// upsert keeps one comment up to date, and says what it did. A quiet report replaces a comment but does not start one.
func (t *thread) upsert(ctx context.Context, marker, text string, quiet bool) (string, error) {
	own, err := t.find(ctx, marker)
	if err != nil {
		return "", err
	}
	text = marker + "\n" + strings.TrimSpace(text)
	body := encode(map[string]string{"body": text})
	switch {
	case own == nil && quiet:
		return "No comment: no model is affected.", nil
	case own == nil:
		_, _, err = send(ctx, http.MethodPost, t.list, t.token, body)
		return "Posted the comment.", err
	case own.Body == text:
		return "The comment is up to date.", nil
	default:
		_, _, err = send(ctx, t.editMethod, fmt.Sprint(t.edit, own.ID), t.token, body)
		return "Updated the comment.", err
	}
}

// find gives our comment, or nil. Anyone can paste the marker, and a token that may comment may also edit the comments
// of others, so the author counts too.
func (t *thread) find(ctx context.Context, marker string) (*comment, error) {
	for page := 1; ; page++ {
		// The page is counted here. The address in the Link header can name a host that is not the CI's.
		comments, header, err := call[[]comment](ctx, http.MethodGet, fmt.Sprintf("%s?per_page=100&page=%d", t.list, page), t.token, nil)
		if err != nil {
			return nil, err
		}
		for _, c := range comments {
			if cmp.Or(c.User.Login, c.Author.Username) == t.self && strings.HasPrefix(c.Body, marker) {
				return &c, nil
			}
		}
		if len(comments) == 0 || !strings.Contains(header.Get("Link"), `rel="next"`) {
			return nil, nil
		}
	}
}
