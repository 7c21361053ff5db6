package publish

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"
)

const (
	testToken = "token-that-must-not-leak"
	testHook  = "/services/T000/B000/hook-that-must-not-leak"
	testBot   = "bot[bot]"
)

type storedComment struct {
	author, body string
}

// server plays the parts of the GitHub, GitLab and Slack APIs that we use, as their documents describe them. It has
// one pull request, number 7. A comment's ID is its position.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	comments []storedComment
	alerts   []string
	// requests lists the method and path of each request.
	requests []string
	// faults answer the next requests whose method and path they name, one each, in the API's place.
	faults   map[string][]fault
	readOnly bool
}

// fault is an answer other than the API's usual one.
type fault struct {
	status int
	body   string
	header map[string]string
	// stored is whether the request takes effect all the same.
	stored bool
}

const (
	gitHubComments = "/api/v3/repos/acme/shop/issues/7/comments"
	gitLabNotes    = "/api/v4/projects/42/merge_requests/7/notes"
)

func newServer(t *testing.T) *server {
	t.Helper()
	s := &server{faults: map[string][]fault{}}
	api := http.NewServeMux()
	api.HandleFunc("POST /api/graphql", s.authorized(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": {"viewer": {"login": %q}}}`, testBot)
	}))
	api.HandleFunc("GET /api/v3/repos/acme/shop/pulls", s.authorized(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("head") == "fork:fix#1" {
			fmt.Fprint(w, `[{"number": 7, "head": {"sha": "c0ffee"}}]`)
		} else {
			fmt.Fprint(w, `[]`)
		}
	}))
	api.HandleFunc("GET "+gitHubComments, s.list(30, `{"id": %d, "user": {"login": %s}, "body": %s}`))
	api.HandleFunc("POST "+gitHubComments, s.store(65_536))
	api.HandleFunc("PATCH /api/v3/repos/acme/shop/issues/comments/{id}", s.store(65_536))

	api.HandleFunc("GET /api/v4/user", s.authorized(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"id": 1, "username": %q}`, testBot)
	}))
	api.HandleFunc("GET "+gitLabNotes, s.list(20, `{"id": %d, "author": {"username": %s}, "body": %s}`))
	api.HandleFunc("POST "+gitLabNotes, s.store(1_000_000))
	api.HandleFunc("PUT "+gitLabNotes+"/{id}", s.store(1_000_000))

	api.HandleFunc("POST "+testHook, s.alert)

	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		request := r.Method + " " + r.URL.Path
		s.requests = append(s.requests, request)
		if len(s.faults[request]) == 0 {
			api.ServeHTTP(w, r)
			return
		}
		f := s.faults[request][0]
		s.faults[request] = s.faults[request][1:]
		if f.stored {
			api.ServeHTTP(httptest.NewRecorder(), r)
		}
		for name, value := range f.header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(f.status)
		fmt.Fprint(w, f.body)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) authorized(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+testToken {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		handle(w, r)
	}
}

// list gives a page of at most 100 comments, and links to the next.
func (s *server) list(defaultSize int, shape string) http.HandlerFunc {
	return s.authorized(func(w http.ResponseWriter, r *http.Request) {
		size, err := strconv.Atoi(r.FormValue("per_page"))
		if err != nil {
			size = defaultSize
		}
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, page = min(size, 100), max(page, 1)
		if page*size < len(s.comments) {
			w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, s.URL, r.URL.Path, size, page+1))
		}
		items := []json.RawMessage{}
		for id := (page - 1) * size; id < min(page*size, len(s.comments)); id++ {
			author, _ := json.Marshal(s.comments[id].author)
			body, _ := json.Marshal(s.comments[id].body)
			items = append(items, fmt.Appendf(nil, shape, id, author, body))
		}
		_ = json.NewEncoder(w).Encode(items)
	})
}

func (s *server) store(maxLength int) http.HandlerFunc {
	return s.authorized(func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Body string }
		err := json.NewDecoder(r.Body).Decode(&sent)
		switch id, isNew := strconv.Atoi(r.PathValue("id")); {
		case s.readOnly:
			http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
		case err != nil || sent.Body == "" || utf8.RuneCountInString(sent.Body) > maxLength:
			http.Error(w, `{"message": "Validation Failed"}`, http.StatusUnprocessableEntity)
		case isNew != nil:
			s.comments = append(s.comments, storedComment{testBot, sent.Body})
			w.WriteHeader(http.StatusCreated)
		default:
			s.comments[id].body = sent.Body
		}
	})
}

func (s *server) alert(w http.ResponseWriter, r *http.Request) {
	type block struct{ Text struct{ Text string } }
	var sent struct {
		Text   string
		Blocks []block
	}
	invalid := func(b block) bool { return b.Text.Text == "" || utf8.RuneCountInString(b.Text.Text) > 3000 }
	if json.NewDecoder(r.Body).Decode(&sent) != nil || sent.Text == "" || slices.ContainsFunc(sent.Blocks, invalid) {
		http.Error(w, "invalid_payload", http.StatusBadRequest)
		return
	}
	s.alerts = append(s.alerts, fmt.Sprint(sent.Blocks))
	fmt.Fprint(w, "ok")
}
