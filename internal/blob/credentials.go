package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

var errNoCredentials = errors.New("S3 needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, " +
	"give the machine a role, or write s3://KEY:SECRET@BUCKET")

// findCredentials takes the keys in the address, else in the variables, and else leaves it to a [credentialChain].
func findCredentials(user *url.Userinfo, transport *http.Transport) (*credentials.Credentials, error) {
	key, secret, session := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	if user != nil {
		key, session = user.Username(), ""
		secret, _ = user.Password()
	}
	switch {
	case key != "" && secret != "":
		return credentials.NewStaticV4(key, secret, session), nil
	case key != "" || secret != "":
		return nil, errNoCredentials
	}
	return credentials.New(&credentialChain{client: &http.Client{Transport: transport, Timeout: bucketTimeout}, role: findRole(transport)}), nil
}

// findRole returns the source of a role's credentials that the variables choose, or nil if they allow none.
func findRole(transport *http.Transport) credentials.Provider {
	if os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" {
		return &credentials.IAM{Endpoint: os.Getenv("AWS_ENDPOINT_URL_STS")}
	}
	// A proxy would reach its own machine's metadata service.
	direct := transport.Clone()
	direct.Proxy = nil
	role := &credentials.IAM{Client: &http.Client{Transport: direct, Timeout: bucketTimeout}}
	switch {
	case os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "", os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
	case strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true"):
		return nil
	default:
		role.Endpoint = strings.TrimRight(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")
	}
	return role
}

// credentialChain asks a profile and then a role. The client's own chain would drop their errors and
// go on unsigned, so that a failure to renew looked like a refusal by the bucket.
type credentialChain struct {
	client *http.Client
	role   credentials.Provider
	// renewAt is zero for credentials that don't say when they end. They are read again for each
	// request, since something else may be renewing them in their file.
	renewAt time.Time
}

func (c *credentialChain) IsExpired() bool { return !time.Now().Before(c.renewAt) }

func (c *credentialChain) Retrieve() (credentials.Value, error) {
	return c.RetrieveWithCredContext(&credentials.CredContext{})
}

func (c *credentialChain) RetrieveWithCredContext(given *credentials.CredContext) (credentials.Value, error) {
	using := *given
	using.Client = c.client
	value, err := c.retrieve(&using)
	c.renewAt = (time.Time{})
	if err == nil && !value.Expiration.IsZero() {
		c.renewAt = time.Now().Add(time.Until(value.Expiration) * 4 / 5)
	}
	return value, err
}

func (c *credentialChain) retrieve(using *credentials.CredContext) (credentials.Value, error) {
	value, profileErr := new(credentials.FileAWSCredentials).RetrieveWithCredContext(using)
	if profileErr == nil && value.AccessKeyID != "" {
		return value, nil
	}
	if errors.Is(profileErr, fs.ErrNotExist) {
		profileErr = nil
	}
	if name := os.Getenv("AWS_PROFILE"); name != "" {
		return value, errors.Join(fmt.Errorf("the profile %q gives no credentials", name), profileErr)
	}
	if c.role == nil {
		return value, errors.Join(errNoCredentials, profileErr)
	}
	value, err := c.role.RetrieveWithCredContext(using)
	if err != nil {
		err = errors.Join(fmt.Errorf("there are no keys in AWS_ACCESS_KEY_ID or a profile, and asking for a role's failed: %w", err), profileErr)
	}
	return value, err
}
