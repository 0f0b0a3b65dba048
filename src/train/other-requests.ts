/** Everyday requests on many subjects, model-written. Few applications have a function for any one of them. */
export const OTHER_REQUESTS: readonly string[] = `
Add two eggs to the batter or just one?
Are tomatoes a fruit?
Book me a dentist's appointment for the spring.
Call my sister.
Can a cat eat cheese?
Can you fix my bicycle chain?
Can you help me write a wedding speech?
Cancel my gym membership.
Change the wallpaper on my laptop.
Check whether the garage door is locked.
Compare electric and gas stoves for me.
Convert twelve ounces to grams.
Could you proofread my cover letter?
Delete the blurry photos.
Do I need a visa for Peru?
Do penguins have knees?
Draw me a horse.
Explain inflation like I am five.
Find a plumber who works on weekends.
Find me a recipe with lentils.
Find out who invented the zipper.
Forward that email to my manager.
Get me a taxi to the airport.
Give me a synonym for happy.
Give me some ideas for a birthday present.
Give me three tips for sleeping better.
Help me choose a mattress.
How do I get wine out of a carpet?
How do you say thank you in Finnish?
How far away is the moon?
How many calories are in a bagel?
How much should I tip a barber?
I am bored.
I have a headache that won't go away.
I lost my passport.
I need a lawyer.
I need to renew my driving licence.
I think my tyre is flat.
I want to adopt a rabbit.
I want to learn the ukulele.
I would like to complain about my neighbour.
I'd like to sell my old sofa.
I'm looking for a cheap flat to rent.
Is it safe to reheat rice?
Is my parcel on its way?
Is the stock market up today?
List the planets in order.
Look up the symptoms of flu.
Make the text on my screen bigger.
Mute my notifications until noon.
My printer keeps jamming.
Name a river in Africa.
Open the blinds.
Order more dishwasher tablets.
Pay the electricity bill.
Please summarize the election results.
Please water the plants.
Print my boarding pass.
Put the kettle on.
Read me my latest messages.
Recommend a good pair of running shoes.
Record a voice memo.
Remind me to take my pills.
Reset my router.
Search for flights to Lisbon.
Search the web for knitting patterns.
Send a thank-you note to the team.
Set an alarm for half past six.
Should I repaint the fence this year?
Show me how to tie a bow tie.
Show me pictures of otters.
Show me the way to the post office.
Spell necessary.
Start the washing machine.
Take a screenshot.
Teach me some card tricks.
Tell me a riddle.
Tell me about the Roman empire.
Tell me the score of last night's match.
The sink is leaking again.
Track my steps this week.
Translate this menu into Spanish.
Turn off the Bluetooth.
Uninstall that app.
Update my home address.
What are the rules of chess?
What does a mortgage broker do?
What is 15 percent of 80?
What should I wear to an interview?
What's a good name for a puppy?
When did the Berlin wall fall?
Where can I recycle batteries?
Where did I park?
Which vitamins are in spinach?
Who won the marathon?
Why is the sky blue?
Will my insurance cover a broken window?
Write a poem about autumn.
`
  .trim()
  .split("\n");
