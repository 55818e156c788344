package judge

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/forage/forage/crawler/judge/internal/chat"
)

// ask makes a request about one page. With Options.Answers, a reply that holds a label is kept under a digest of all
// that was asked and of whom, and is given again at no cost.
func (j *Judge) ask(ctx context.Context, b brief, request chat.Request) (chat.Reply, error) {
	if j.answers == "" {
		return j.client.Ask(ctx, request)
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{j.url, j.model, request.System, request.User}))
	path := filepath.Join(j.answers, fmt.Sprintf("%x", digest))
	kept, _ := os.ReadFile(path) // one that is missing or cut short holds no label
	if label, _ := b.parse(string(kept)); label != "" {
		return chat.Reply{Text: string(kept)}, nil
	}
	reply, err := j.client.Ask(ctx, request)
	if label, _ := b.parse(reply.Text); label != "" {
		_ = os.WriteFile(path, []byte(reply.Text), 0o600) // this run has its answer all the same
	}
	return reply, err
}
