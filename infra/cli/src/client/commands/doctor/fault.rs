//! Why a stage failed, and where to look. The names on AWS are those of `template.yaml`.

use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::client::failure::Failure;

/// API Gateway gives up after 30 s, and its answer says more than silence would.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(40);

pub struct Fault {
    pub error: anyhow::Error,
    pub part: Part,
}

/// The part of a deployment that is the likely cause.
#[derive(Clone, Copy)]
pub enum Part {
    Address,
    Key,
    AdminApi,
    CustomerApi,
    Table,
    Keyring,
    Stream,
    Sender,
    Timer,
    WayToSink,
    Signing,
}

impl Part {
    pub fn fault(self, why: impl Into<String>) -> Fault {
        Fault { error: anyhow!(why.into()), part: self }
    }

    /// Awaits a request. If it fails, this part is blamed, unless it never got as far.
    pub async fn ask<T>(self, request: impl Future<Output = Result<T>>) -> Result<T, Fault> {
        let Ok(answer) = tokio::time::timeout(ANSWER_TIMEOUT, request).await else {
            let silence = Failure::Unavailable(format!("no answer in {} s", ANSWER_TIMEOUT.as_secs()));
            return Err(Fault { error: silence.into(), part: self });
        };
        answer.map_err(|error| {
            let part = match error.downcast_ref() {
                Some(Failure::Refused { code, .. }) if code == "unauthorized" || code == "insufficient_scope" => {
                    Self::Key
                }
                Some(Failure::Refused { status: 429 | 500.., .. }) => self,
                Some(Failure::Refused { status: 404, .. }) => Self::Address,
                // Something other than Watchpost has answered.
                Some(Failure::Refused { code, .. }) if code.starts_with("HTTP ") => Self::Address,
                Some(Failure::Refused { .. }) => self,
                _ => Self::Address,
            };
            Fault { error, part }
        })
    }

    pub fn on_aws(self) -> &'static str {
        match self {
            Self::Address => "WATCHPOST_URL must be the stack's Url output; with DomainName, check its DNS record",
            Self::Key => {
                "it takes an operator key with the scope admin; `python3 infra/ops --stack STACK show-operator-key` \
                 prints the first"
            }
            Self::AdminApi => {
                "errors and throttles of the function STACK-admin, in the log group /watchpost/STACK; its access to \
                 Table, Keyring and OperatorKey"
            }
            Self::CustomerApi => {
                "errors and throttles of the function STACK-api, in the log group /watchpost/STACK; \
                 CustomerRequestsPerSecond"
            }
            Self::Table => {
                "errors of the function STACK-admin in the log group /watchpost/STACK; throttles of Table, and \
                 AdminRole's right to write to it"
            }
            Self::Keyring => {
                "the secret Keyring, and whether STACK-admin, STACK-api and STACK-sender can read it; their errors \
                 in the log group /watchpost/STACK"
            }
            Self::Stream => {
                "the stream trigger of the function STACK-dispatcher, its errors in the log group /watchpost/STACK, \
                 StreamAgeAlarm and the queue StreamDeadLetters"
            }
            Self::Sender => {
                "the queue Sends, its trigger of the function STACK-sender, errors of that and of STACK-dispatcher \
                 in the log group /watchpost/STACK, LatenessAlarm and DeadLettersAlarm"
            }
            Self::Timer => {
                "a retry goes from the stream through STACK-dispatcher and the queue SlowSends to STACK-sender; \
                 check that queue's trigger, both functions' errors in the log group /watchpost/STACK, StreamAgeAlarm \
                 and LatenessAlarm"
            }
            Self::WayToSink => {
                "whether the function STACK-sender reaches that URL, by NatGateway if FixedOutboundAddress is on, \
                 and what STACK-api answered in the log group /watchpost/STACK; --sink-url gives another address"
            }
            Self::Signing => {
                "whatever stands before API Gateway and may change a body or header; signature_mismatch from \
                 STACK-api in the log group /watchpost/STACK"
            }
        }
    }

    pub fn with_serve(self) -> &'static str {
        match self {
            Self::Address => {
                "whether it is running; WATCHPOST_URL must be the address that it printed, or a proxy that passes \
                 /v1/admin/ on"
            }
            Self::Key => "it takes an operator key with the scope admin; the first is admin.key in the data folder",
            Self::AdminApi | Self::CustomerApi => {
                "its log on standard error, GET /healthz, and any proxy in front of it"
            }
            Self::Table => "GET /healthz, which reports a full disk or a damaged store, and its log on standard error",
            Self::Keyring => "keyring.json in the data folder, and its log on standard error",
            Self::Stream => "GET /healthz, its log on standard error, and the queue `stream` in GET /metrics",
            Self::Sender => "GET /healthz, its log on standard error, and the queue `sends` in GET /metrics",
            Self::Timer => {
                "GET /healthz, its log on standard error, and the queue `sends` and watchpost_clock_ahead_seconds in \
                 GET /metrics"
            }
            Self::WayToSink => {
                "whether its machine reaches that URL and trusts its certificate, and whether a proxy passes \
                 /v1/doctor/sink on with its headers; --sink-url gives another address"
            }
            Self::Signing => {
                "any proxy in front of it that may change a body or header; signature_mismatch in its log on \
                 standard error"
            }
        }
    }
}
