package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sqlimpact/sqlimpact/internal/report"
)

const (
	requestTimeout = 30 * time.Second
	maxAttempts    = 4
	// maxWait is the longest that a job waits out a rate limit.
	maxWait = 2 * time.Minute
	// maxAnswer holds a page of a hundred of the longest comments.
	maxAnswer = 128 << 20
)

// errUnreachable marks a request that got no answer.
var errUnreachable = errors.New("no answer")

// answerError is an answer other than success.
type answerError struct {
	status  int
	message string
	// limited is whether a rate limit was hit, and wait how long it lasts.
	limited bool
	wait    time.Duration
}

func (e *answerError) Error() string {
	return fmt.Sprintf("%d %s: %.200q", e.status, http.StatusText(e.status), e.message)
}

// refused reports whether the token lacks the right. Both hosts hide what a token may not see behind a 404.
func (e *answerError) refused() bool {
	return !e.limited && (e.status == http.StatusForbidden || e.status == http.StatusNotFound)
}

func encode[T map[string]string | report.SlackMessage](body T) []byte {
	encoded, _ := json.Marshal(body) // Strings always encode.
	return encoded
}

// send makes one request. Its errors leave out the address, since a webhook's address is its secret.
func send(ctx context.Context, method, address, token string, body []byte) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSpace(address), bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return nil, nil, errors.New("the address is not a URL")
	}
	request.Header.Set("User-Agent", "sqlimpact")
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	}
	// A redirect would turn a POST into a GET, which succeeds and posts nothing.
	client := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, nil, newAnswerError(response, answer)
	}
	return answer, response.Header, nil
}

// call makes one request and decodes its answer.
func call[T any](ctx context.Context, method, address, token string, body []byte) (decoded T, header http.Header, err error) {
	answer, header, err := send(ctx, method, address, token, body)
	if err != nil {
		return decoded, nil, err
	}
	if err := json.Unmarshal(answer, &decoded); err != nil {
		return decoded, nil, fmt.Errorf("the answer is not what the API documents: %w", err)
	}
	return decoded, header, nil
}

func newAnswerError(response *http.Response, answer []byte) *answerError {
	// GitHub and GitLab explain in JSON, and Slack in one word. Any other page is left out: it can repeat the address.
	var explained struct{ Message, Error string }
	if json.Unmarshal(answer, &explained) != nil && !bytes.ContainsAny(answer, " /<%") {
		explained.Message = string(answer)
	}
	e := &answerError{status: response.StatusCode, message: cmp.Or(explained.Message, explained.Error)}
	if e.status == http.StatusForbidden || e.status == http.StatusTooManyRequests {
		e.readLimit(response.Header)
	}
	return e
}

// readLimit tells a rate limit from a refusal, in the order that GitHub documents. GitLab and Slack use Retry-After.
func (e *answerError) readLimit(header http.Header) {
	seconds, noSeconds := strconv.Atoi(header.Get("Retry-After"))
	reset, noReset := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	switch {
	case noSeconds == nil:
		e.limited, e.wait = true, time.Duration(seconds)*time.Second
	case noReset == nil && header.Get("X-Ratelimit-Remaining") == "0":
		e.limited, e.wait = true, time.Until(time.Unix(reset, 0))
	case e.status == http.StatusTooManyRequests || strings.Contains(e.message, "rate limit"):
		e.limited, e.wait = true, time.Minute
	}
}

// retry repeats an exchange that met a rate limit, a server's fault or no answer.
func (p *Publisher) retry(ctx context.Context, exchange func() error) error {
	after := p.after
	if after == nil {
		after = time.After
	}
	for attempt := 1; ; attempt++ {
		err := exchange()
		wait := time.Second << attempt
		answer, answered := errors.AsType[*answerError](err)
		switch {
		case attempt == maxAttempts:
			return err
		case answered && answer.wait > maxWait:
			return fmt.Errorf("rate limited for another %s: %w", answer.wait.Round(time.Minute), err)
		case answered && answer.limited:
			wait = max(wait, answer.wait)
		case answered && answer.status >= http.StatusInternalServerError, errors.Is(err, errUnreachable):
		default:
			return err
		}
		fmt.Fprintf(p.Log, "Trying again in %s after %v.\n", wait.Round(time.Second), err)
		select {
		case <-after(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
