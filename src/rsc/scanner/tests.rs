use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// `script` with `«»` around what was found.
fn bracketed(script: &str) -> String {
    let mut shown = script.to_owned();
    for range in find(script.as_bytes()).into_iter().rev() {
        shown.insert(range.end, '»');
        shown.insert(range.start, '«');
    }
    shown
}

/// Each line of `cases` is a script with its secrets in `«»`.
fn check(cases: &str) {
    let mut wrong = Vec::new();
    for wanted in cases.lines().map(|line| line.trim().replace('¶', "\n")) {
        let found = bracketed(&wanted.replace(['«', '»'], ""));
        if found != wanted {
            wrong.push(format!("wanted {wanted}\n found {found}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn literals_given_to_secret_names_are_found() {
    check(
        r#"/tool fetch url=https://example.com user=me password=«hunter2» mode=https
        /tool e-mail send to=a@example.com password="«two words»"
        /tool e-mail send password=\¶    "«wrapped»"
        /user set admin password=«abc»; :put [f Password=«x»]
        /interface wifi set wifi1 security.passphrase="«guest guest»" .ssid=guests
        /interface wireless security-profiles set 0 wpa2-pre-shared-key=«letmein»
        :local pwd "«a\"b»"
        :local   PW  «winter»;:local user "me"
        :global "smtp-pass" "«plain»"
        :global apiKey value="«plain»"
        :set $wifiPw "«plain»"
        :set ($config->"token") "«plain»"
        :local config {"user"="me"; "secret"="«plain»"; auth="«other»"}
        :local keys {"«one»"; "«two»"}
        :local token ("«first»" . "«second»" . $rest)
        :local secrets [:toarray "«one,two»"]
        :local creds "«me:plain»"
        :if ($password = "«open sesame»") do={}
        /tool snmp-get address=192.0.2.1 community=«monitoring»
        /interface lte at-chat lte1 input="AT+CPIN=\"«1234»\""
        /system scheduler add on-event=":local pass \"«inner»\"; /tool fetch password=«other» user=me"
        /system scheduler add on-event=":put 1\n:global token \"«inner»\""
        # password: «oldone»
        # the password is «oldone»
        # a "stray quote¶:local pass "«plain»"
        /system ssh-exec 192.0.2.1 command="backup --password «plain» --all"
        :local p "«plain»"; :local q $p; /tool fetch password=$q
        :local p "«plain»"; /tool fetch url="ftp://me:$p@example.com/a"
        :local t "«plain»"; /tool fetch url=("https://example.com/?token=" . $t)
        :local pass "«пароль»""#,
    );
}

#[test]
fn secrets_in_requests_are_found() {
    check(
        r#"/tool fetch url="https://me:«hunter2»@example.com/update"
        /tool fetch url="https://www.duckdns.org/update?domains=home&token=«abc»&ip=$ip"
        /tool fetch address=example.com src-path="/nic/update?pass=«a&b»&host=home"
        /tool fetch url="https://api.telegram.org/«bot123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw»/sendMessage?chat_id=42"
        /tool fetch url="https://hooks.slack.com/«services/T0AAA/B0BBB/abcdef»"
        /tool fetch url="https://discord.com/api/webhooks/«1234567890/abc-def»"
        /tool fetch url="https://maker.ifttt.com/trigger/down/with/key/«abcdef»"
        /tool fetch url="https://hc-ping.com/«0f8fad5b-d9cb-469f-a165-70867728950e»"
        /tool fetch url="https://status.example.com/api/push/«abcdef»?status=up"
        /tool fetch url="https://ntfy.sh/«my-alerts»"
        /tool fetch url="https://freedns.afraid.org/dynamic/update.php?«U3RyZW5ndGg6MTIzNDU2Nzg=»"
        :local webhook "https://chat.example.com/«in/alerts»"
        /tool fetch http-header-field="Authorization: Bearer «plain»,Content-Type: application/json"
        /tool fetch http-header-field="Content-Type: text/plain, Tenant: «acme corp»" url=https://example.com
        /tool fetch http-header-field=("Accept: */*", "Private: «plain»") url=https://example.com
        /tool fetch http-header-field={"Authorization: Basic «bWU6cHc=»";"Accept: */*"}
        :local headers "X-Gotify: «plain»"
        :local headers "Cookie: «id=plain»"
        :local h ("Authorization: Bearer " . "«plain»")
        :local h "Bearer «plain»"
        /tool fetch http-data="{\"user\":\"me\",\"password\": \"«plain»\"}"
        /tool fetch http-data="{'api_key':'«plain»'}"
        /tool fetch http-data="user=me&passwd=«plain»&go=1"
        /tool fetch http-data="<login><password>«plain»</password></login>"
        :local b [:convert "me:«plain»" to=base64]
        :local target "me:«plain»@example.com""#,
    );
}

#[test]
fn secrets_are_found_by_their_shape() {
    check(
        r#":local bot "«123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw»"
        :local a "«d41d8cd98f00b204e9800998ecf8427e»"
        :local a «0f8fad5b-d9cb-469f-a165-70867728950e»
        :local a "«yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk=»"
        :local a "«/Anz5TF+lXXJte/4tji3zl/Nq+hd2rYU/gJBgB3fBmk=»"
        :local a "«eyJhbGciOiJIUzI1NiJ9.e30.ZRrHA1JJJW8opsbCGfG_HACGpVUMN_a9IV7pAx_Zmeo»"
        $notify "«xoxb-17653672481-pdjY5RkQa7Wm2Lx9»" "link down"
        :local a "«kPzXwQmRtYvBnLcDsHgF»"
        $login "me" "«Summer2024!»"
        :local a "-----BEGIN PRIVATE KEY-----«\nabc\ndef\n»-----END PRIVATE KEY-----""#,
    );
}

#[test]
fn ordinary_scripts_stay_readable() {
    check(
        r#":local passCount 0; :global token ""; /ip firewall mangle add passthrough=yes
        :global token; :global apiKey¶:log info "started"
        /tool fetch url="https://example.com/$token?key=$key" user=$user password=$password
        /tool fetch http-header-field="Authorization: Bearer $token,Content-Type: application/json"
        /tool fetch url=("https://api.telegram.org/bot" . $token . "/sendMessage?text=" . $text)
        /tool fetch url="https://raw.githubusercontent.com/example/lists/main/hosts-v2.txt" dst-path=hosts.txt
        :local password [/ppp secret get [find name="bob"] password]
        :local token ($reply->"data"); :local tokenFile "token.txt"
        :foreach key,value in=$leases do={ :put "$key: $value" }
        /interface set [find name="sfp-sfpplus1.vlan100"] disabled=no comment="ether1vlan100"
        /ip hotspot ip-binding add mac-address=00:00:5E:00:53:01 type=bypassed address=2001:db8:85a3::8a2e:370:7334
        :local currentInterfaceName [/system identity get name]; /system backup save name="backup-2024-01-02"
        /ip firewall address-list remove [find comment~"^auto[0-9]*#1"]; /tool e-mail send to="noc24@example.com"
        /interface/wireguard/peers/print; /system/routerboard/settings/set auto-upgrade=yes
        /interface wifi security set 0 authentication-types=wpa2-psk,wpa3-psk"#,
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_script_is_cut_between_characters(pieces in prop::collection::vec(prop::sample::select(vec![
        "password", "http-header-field", ":local ", "Bearer ", "X-A", "=", ":", " ", "\"", "\\", "\\\"", "'", "(", ")", "[:to", "{",
        "$", "é", "\n", "\r", ",", ".", "https://", "/", "@", "PRIVATE KEY-----", "-----END", "Zq81xTa0Lm3v", "#", "hook/",
    ]), 0..14)) {
        let script = pieces.concat();
        for range in find(script.as_bytes()) {
            prop_assert!(script.get(range).is_some());
        }
    }
}
