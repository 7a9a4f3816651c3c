package blob

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/tierfeed/tierfeed/internal/model"
)

const amazonEndpoint = "https://s3.amazonaws.com"

// bucketAddress is an s3:// address, with what it leaves out taken from the environment.
type bucketAddress struct {
	name, prefix string
	// user is nil unless the address holds the keys.
	user *url.Userinfo
	// endpoint has a path that is empty, or starts with a slash and doesn't end with one.
	endpoint *url.URL
	// region is empty if the server is to be asked.
	region string
	lookup minio.BucketLookupType
}

// parseBucketAddress quotes no part of the location in its errors: an unescaped secret may be in any of them.
func parseBucketAddress(location string) (at bucketAddress, err error) {
	address, err := url.Parse(location)
	if err != nil || address.Host == "" || address.Port() != "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return at, errors.New("the form is s3://[KEY:SECRET@]BUCKET[/PREFIX][?endpoint=URL&region=NAME], with / in a secret written as %2F")
	}
	at = bucketAddress{name: address.Host, prefix: strings.Trim(address.Path, "/"), user: address.User}
	query, err := url.ParseQuery(address.RawQuery)
	option := func(name string) string {
		defer query.Del(name)
		return query.Get(name)
	}
	at.region = cmp.Or(option("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	server := cmp.Or(option("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), amazonEndpoint)
	addressing := option("addressing")
	if err != nil || len(query) > 0 {
		return at, errors.New("the only options of an s3:// address are endpoint, region and addressing")
	}

	at.endpoint, err = url.Parse(strings.TrimRight(server, "/"))
	if err != nil || !model.IsWebURL(at.endpoint) {
		return at, errors.New("endpoint must be http://HOST[:PORT][/PATH] or https://HOST[:PORT][/PATH]")
	}
	if at.endpoint.Path != "" {
		at.region = cmp.Or(at.region, "us-east-1") // See [underPath], which must know it.
	}
	switch {
	// The client itself knows that Amazon, Google and Aliyun want the bucket in the host.
	case addressing == "virtual", addressing == "" && strings.HasSuffix(at.endpoint.Hostname(), ".myqcloud.com"):
		at.lookup = minio.BucketLookupDNS
	case addressing == "path":
		at.lookup = minio.BucketLookupPath
	case addressing != "":
		return at, errors.New("addressing must be virtual or path")
	}
	return at, nil
}
