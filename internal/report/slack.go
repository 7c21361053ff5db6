package report

import "strings"

// Slack rejects a section of more than 3,000 characters. An alert should be far shorter.
const (
	slackMaxLines = 5
	// slackMaxLine leaves room for every character to become &amp;.
	slackMaxLine = 95
)

// SlackMessage is the body of a request to an incoming webhook.
type SlackMessage struct {
	// Text is shown in notifications.
	Text   string       `json:"text"`
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Emoji is given, as false, for plain text only.
	Emoji *bool `json:"emoji,omitempty"`
}

// Slack gives a short alert about the run in the named repository. link leads to the full report, and may be empty.
// The user's text goes in plain-text blocks, since Slack's markup has no way to escape a * or a backtick.
func (r *Report) Slack(repository, link string) SlackMessage {
	entities := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	escape := func(text string) string { return entities.Replace(clip(printable(text), slackMaxLine)) }
	plainBlock := func(text string) slackBlock {
		return slackBlock{"section", slackText{Type: "plain_text", Text: text, Emoji: new(false)}}
	}
	title := joinSet(" on ", "sqlimpact "+escape(string(r.Verdict.Status)), escape(repository))
	message := SlackMessage{Text: title, Blocks: []slackBlock{plainBlock(title + ": " + escape(r.Verdict.Summary))}}

	lines := each(r.Verdict.failures(), func(finding Finding) string { return "• " + escape(finding.text()) })
	if len(lines) > 0 {
		message.Blocks = append(message.Blocks, plainBlock(strings.Join(firstLines(lines, slackMaxLines, " more"), "\n")))
	}
	if link != "" {
		message.Blocks = append(message.Blocks, slackBlock{"section", slackText{Type: "mrkdwn", Text: "<" + entities.Replace(link) + "|Open the report>"}})
	}
	return message
}
