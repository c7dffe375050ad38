//! The lock that older S3 configurations keep in DynamoDB.

use object_store::aws::{AmazonS3, AwsAuthorizer};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Account;
use crate::backend::object::{Bucket, unusable};
use crate::net;
use crate::verdict::Verdict;

#[derive(Deserialize)]
struct GetItemReply {
    #[serde(rename = "Item")]
    item: Option<IgnoredAny>,
}

pub async fn has_lock(
    account: &Account<'_>,
    bucket: &Bucket<AmazonS3>,
    table: &str,
    lock_id: &str,
) -> Verdict<bool> {
    let endpoint = account.endpoint("dynamodb")?;
    let body = serde_json::json!({"TableName": table, "Key": {"LockID": {"S": lock_id}}, "ConsistentRead": true}).to_string();
    let mut signed = http::Request::post(endpoint.as_str())
        .header("content-type", "application/x-amz-json-1.0")
        .header("x-amz-target", "DynamoDB_20120810.GetItem")
        .body(body.clone().into())
        .map_err(|_| unusable())?;
    let credential = bucket.store.credentials().get_credential().await.map_err(|_| unusable())?;
    AwsAuthorizer::new(&credential, "dynamodb", &account.region)
        .try_authorize(&mut signed, None)
        .map_err(|_| unusable())?;

    let request =
        bucket.transport.client.post(endpoint).headers(signed.headers().clone()).body(body);
    Ok(net::json::<GetItemReply>(request, net::BODY_LIMIT).await?.item.is_some())
}
