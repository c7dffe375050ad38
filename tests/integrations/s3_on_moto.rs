//! The parts of the `s3` backend that need STS and DynamoDB, on an emulator that checks signatures.

use support::moto::Moto;
use support::proxy::Proxy;
use support::{Project, json, tools};

use crate::stores::{self, reader};

const CONFIG: &str = "bucket = \"states\"\nkey = \"network.tfstate\"\nregion = \"us-east-1\"
    use_path_style = true\ndynamodb_table = \"locks\"";

/// moto with a bucket and a lock table, and a project that can reach nothing else.
fn start() -> (Moto, Project, Proxy) {
    let (moto, project) = (Moto::start(), stores::project());
    moto.ask(
        "aws('s3').create_bucket(Bucket='states'), aws('dynamodb').create_table(TableName='locks', \
         KeySchema=[dict(AttributeName='LockID', KeyType='HASH')], BillingMode='PAY_PER_REQUEST', \
         AttributeDefinitions=[dict(AttributeName='LockID', AttributeType='S')])",
    );
    project.env("AWS_ENDPOINT_URL", moto.url());
    project.env("AWS_ACCESS_KEY_ID", "test").env("AWS_SECRET_ACCESS_KEY", "test");
    let proxy = Proxy::start(&project, &[]);
    (moto, project, proxy)
}

fn state(release: &str) -> serde_json::Value {
    json!({"version": 4, "outputs": {"release": {"value": release, "type": "string"}}})
}

#[test]
fn it_follows_a_state_that_terraform_locks_in_dynamodb() {
    let (_moto, project, _proxy) = start();
    stores::assert_finds_no_state(&project, "s3", CONFIG);
    stores::assert_follows_a_real_writer(&project, "s3", CONFIG);
}

#[test]
fn a_key_with_a_dot_is_another_object() {
    let (moto, project, _proxy) = start();
    for (key, release) in [("network.tfstate", "plain"), ("./network.tfstate", "dotted")] {
        let state = state(release);
        moto.ask(&format!("aws('s3').put_object(Bucket='states', Key='{key}', Body='{state}')"));
    }
    project.module(".", &reader("s3", CONFIG, "")).init().plan().says("release plain");
    project.edit("network.", "./network.").plan().says("release dotted");
}

#[test]
fn only_the_role_may_read_and_both_sign_in_as_it() {
    let (moto, project, _proxy) = start();
    let state = state("v1");
    let allow = |actions: &[&str]| {
        let statement = json!({"Effect": "Allow", "Action": actions, "Resource": "*"});
        json!({"Version": "2012-10-17", "Statement": [statement]})
    };
    let (of_user, of_role) = (allow(&["sts:*"]), allow(&["s3:*", "sts:*", "dynamodb:*"]));
    let mut trust = allow(&["sts:AssumeRole", "sts:TagSession"]);
    trust["Statement"][0]["Principal"] = json!({"AWS": "arn:aws:iam::123456789012:user/ci"});
    let made = moto.ask(&format!(
        "aws('s3').put_object(Bucket='states', Key='network.tfstate', Body='{state}'), \
         aws('iam').create_user(UserName='ci'), \
         aws('iam').put_user_policy(UserName='ci', PolicyName='p', PolicyDocument='{of_user}'), \
         aws('iam').create_role(RoleName='reader', AssumeRolePolicyDocument='{trust}'), \
         aws('iam').put_role_policy(RoleName='reader', PolicyName='p', PolicyDocument='{of_role}'), \
         aws('iam').create_access_key(UserName='ci')['AccessKey'], \
         __import__('requests').post('{}/moto-api/reset-auth', data='0').status_code",
        moto.url()
    ));
    let key = |name: &str| made[5][name].as_str().unwrap();
    project.env("AWS_ACCESS_KEY_ID", key("AccessKeyId"));
    project.env("AWS_SECRET_ACCESS_KEY", key("SecretAccessKey"));
    let role = "assume_role = { role_arn = \"arn:aws:iam::123456789012:role/reader\", tags = { a = \"b c\" } }";
    let both = |more: &str| {
        let config = format!("{CONFIG}\n{more}");
        reader("s3", &config, "")
            + &format!(
                "\ndata \"terraform_remote_state\" \"cli\" {{\nbackend = \"s3\"\nconfig = {{\n{config}\n}}\n}}
                 output \"cli\" {{ value = \"cli ${{data.terraform_remote_state.cli.outputs.release}}\" }}"
            )
    };

    for cli in ["terraform", "tofu"] {
        let project = project.neighbour(cli).with_cli(tools::tool(cli));
        project.module(".", &both("")).init();
        project.plan_fails().says("AccessDenied").never_says("Read complete");

        project.configure(&both(&format!("{role}\nallowed_account_ids = [\"123456789012\"]")));
        project.plan().says("release v1").says("cli v1");

        let refusal = project.edit("allowed_account", "forbidden_account").plan_fails();
        refusal.says("is in \"forbidden_account_ids\"").never_says("Read complete");

        let refusal = project.env("AWS_SECRET_ACCESS_KEY", "wrong").plan_fails();
        refusal
            .says("STS AssumeRole: the credentials were refused (HTTP 403): SignatureDoesNotMatch");
    }
}
